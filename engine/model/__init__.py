"""The model as one bundle: the encoder, the heads that were trained on it, and one fingerprint for all of them."""
