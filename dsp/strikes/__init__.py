"""Finding strikes in a signal and measuring them: onsets, impact descriptors and modes."""
