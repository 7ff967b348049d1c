"""The HTTP port: REST with Server-Sent Events, Connect, gRPC-Web, the probes and the pages."""

from facedown_service.transports.http.server import HttpServer

__all__ = ["HttpServer"]
