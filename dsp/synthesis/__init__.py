"""Modal synthesis of struck objects, morphs between them, and the built-in motor and horn."""
