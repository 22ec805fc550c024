"""Effects: compiled kernels that change sound block by block, in the audio callback or offline."""
