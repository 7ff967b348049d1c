import { type ComponentChildren, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { usePage } from "../page.js";
import { t } from "../words/index.js";
import { explain } from "./problems.js";

const SLOW_MS = 1_500;

interface Notifier {
  /** Makes some calls, shows the error if one fails, and tells whether all went well. */
  attempt(work: () => unknown): Promise<boolean>;
  tell(news: string): void;
}

const NoticesContext = createContext<Notifier | undefined>(undefined);
export const useNotices = () => useContext(NoticesContext)!;

/** Each screen and each dialog has its own, so that an error shows where it arose, and nowhere else. */
export function Notices({ first, children }: { first?: string; children: ComponentChildren }) {
  const { offline } = usePage();
  const [notice, setNotice] = useState<{ text?: string; error?: boolean }>({ text: first });
  const [slowCalls, setSlowCalls] = useState(0);

  async function attempt(work: () => unknown) {
    let slow = 0;
    const timer = setTimeout(() => setSlowCalls((calls) => calls + (slow = 1)), SLOW_MS);
    setNotice({});
    try {
      await work();
      return true;
    } catch (error) {
      setNotice({ text: explain(error), error: true });
      return false;
    } finally {
      clearTimeout(timer);
      setSlowCalls((calls) => calls - slow);
    }
  }

  return (
    <NoticesContext.Provider value={{ attempt, tell: (text) => setNotice({ text }) }}>
      <div class="notices">
        <div role="status">{(offline || slowCalls > 0) && <p>{offline ? t.reconnecting : t.slow}</p>}</div>
        {notice.text && (
          <div class={notice.error ? "notice error" : "notice"} role="alert">
            <p>{notice.text}</p>
            <button aria-label={t.dismiss} onClick={() => setNotice({})}>
              ✕
            </button>
          </div>
        )}
      </div>
      {children}
    </NoticesContext.Provider>
  );
}
