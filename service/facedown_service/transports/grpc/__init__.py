"""The gRPC port, with the standard health and reflection services."""

from facedown_service.transports.grpc.server import GrpcServer

__all__ = ["GrpcServer"]
