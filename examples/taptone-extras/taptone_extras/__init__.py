"""An analyzer and an effect for Taptone, to copy from."""
