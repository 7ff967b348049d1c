import { useRef, useState } from "preact/hooks";
import { encode } from "uqr";
import { HOME } from "../page.js";
import { t } from "../words/index.js";

const ONLY_THIS_COMPUTER = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/.test(location.hostname);

export function Invite({ code }: { code: string }) {
  // In the hash, the code reaches no server's log.
  const link = `${HOME}#join=${code}`;
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState("");

  async function copy() {
    field.current?.select();
    // Plain-http pages have no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    setCopied(link);
  }

  return (
    <div class="invite">
      <QrCode text={link} />
      <div>
        <p class="muted">{t.joinCode}</p>
        <p class="code">{code}</p>
        <div class="row">
          <input ref={field} readOnly aria-label={t.link} value={link} />
          <button onClick={copy}>{copied === link ? t.copied : t.copy}</button>
        </div>
      </div>
      {ONLY_THIS_COMPUTER && (
        <p class="note">
          {t.loopback} <code>make run ARGS="--host 0.0.0.0"</code>
        </p>
      )}
    </div>
  );
}

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={t.qrCode}>
      <path d={squares.join("")} />
    </svg>
  );
}
