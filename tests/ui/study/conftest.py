from support.jack import jack_server  # noqa: F401
from support.window import window  # noqa: F401
