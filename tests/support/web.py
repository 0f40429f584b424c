"""A web site for a loopback server to play."""

from tests.support.server import Response


def html(body, status=200):
    return Response(f"<html><body>{body}</body></html>".encode(), status, {"Content-Type": "text/html"})


def moved(location):
    return Response(b"", 302, {"Location": location})


def site(pages):
    """Replies by path, and 404 for the rest. A function among them is called."""

    def reply(seen):
        found = pages.get(seen.path, html("", 404))
        return found(seen) if callable(found) else found

    return reply
