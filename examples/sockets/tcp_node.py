"""A Chang-Roberts node on TCP: python3 tcp_node.py ID PORT NEXT_PORT"""

import socket
import sys
import time

me, port, next_port = map(int, sys.argv[1:])
server = socket.create_server(("127.0.0.1", port))


def connect():
    while True:
        try:
            return socket.create_connection(("127.0.0.1", next_port))
        except ConnectionRefusedError:  # the successor is not up yet
            time.sleep(0.1)


def send(kind, id):
    successor.sendall(f"{kind} {id}\n".encode())


# Nothing is read before the link out is up, so nothing is lost.
successor = connect()
send("ELECTION", me)
for line in server.accept()[0].makefile():  # a line is a message, and a read is not
    kind, id = line.split()[0], int(line.split()[1])
    if kind == "ELECTED":
        print(f"The leader is {id}")
        if id != me:
            send(kind, id)
        break
    if id == me:
        send("ELECTED", me)
    elif id > me:
        send(kind, id)
