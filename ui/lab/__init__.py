"""The Lab workspace: play and morph objects, capture real ones, and teach Taptone new ones."""
