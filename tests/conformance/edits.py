"""Changes to examples/nodes/node.py, each as pairs of old and new text."""

RELAY = "return [] if id == self.uid else [body]"
SMALLER = "return [] if self.participant else self.start()"
WIN = 'return [{"type": "elected", "id": id}]'
RECEIVE = 'kind, id = body["type"], body["id"]'
FRESH = "self.leader = None"
SETTLE = "self.leader, self.participant = id, False\n            "

NOT_RESETTABLE = '"resettable": True', '"resettable": False'
NO_FLAG_SHOWN = ', "participant": node.participant', ""
RENAMED = '"election"', '"VOTE"', '"elected"', '"RESULT"'
AS_TEXT = "id > self.uid", "str(id) > str(self.uid)"
ALWAYS_DISCARD = SMALLER, "return []"
ALWAYS_REPLACE = SMALLER, "return self.start()"
NO_ANNOUNCEMENT = WIN, "return []"
NOT_PASSED_ON = RELAY, "return []"
ENDLESS = RELAY, "return [body]"
LATE_CLEAR = SETTLE + WIN, f"self.leader = id\n            {WIN}"


def on_receive(code):
    """Runs one line of code before each message is handled."""
    return RECEIVE, f"{RECEIVE}\n        {code}"


def at_launch(code):
    return "def main():", f"def main():\n    {code}"
