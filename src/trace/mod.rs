//! FNA3D's call-trace format, read and written.
