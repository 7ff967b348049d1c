"""What each RPC does, whatever the transport: dispatch, authentication, validation and the handlers."""
