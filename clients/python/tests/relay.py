"""A network between a client and a real server, which can lose replies and drop connections."""

import contextlib
import socket
import threading


class Relay:
    def __init__(self, server):
        host, port = server.split(":")
        self.server = host, int(port)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.loses_replies = False
        self.sockets = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                caller, _ = self.listener.accept()
                server = socket.create_connection(self.server)
                self.sockets += [caller, server]
                for ends in ((caller, server, False), (server, caller, True)):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target, are_replies):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if not (are_replies and self.loses_replies):
                    target.sendall(data)

    def drop_connections(self):
        """Later connections work."""
        dropped, self.sockets = self.sockets, []
        for end in dropped:
            with contextlib.suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)
        self.loses_replies = False

    def close(self):
        with self.listener:
            self.listener.shutdown(socket.SHUT_RDWR)
        self.drop_connections()
