"""The frame around the workspaces: header, pads, status bar, keys and start-up."""
