"""Every call over one WebSocket, as socket.proto describes."""
