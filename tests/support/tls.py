"""A certificate for 127.0.0.1, from an authority made for the occasion."""

import ssl

import trustme


class Certificate:
    """`.authority`, `.chain` and `.key` are PEM files in the folder."""

    def __init__(self, folder):
        self.authority, self.chain, self.key = (folder / f"{n}.pem" for n in ("authority", "chain", "key"))
        authority = trustme.CA()
        issued = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(self.authority)
        issued.cert_chain_pems[0].write_to_path(self.chain)
        issued.private_key_pem.write_to_path(self.key)
        self.flags = "--tls-cert", self.chain, "--tls-key", self.key

    def trusting(self):
        return ssl.create_default_context(cafile=self.authority)
