//! Decoding, scaling and encoding of image files.
