//! Shared libraries that the process has already loaded. Nothing here loads one.

pub use system::{find, pin};

#[cfg(unix)]
mod system {
    use std::ffi::c_void;

    pub fn find(name: &str) -> Option<libloading::Library> {
        // SAFETY: `RTLD_NOLOAD` runs no initialiser.
        let library = unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        library.ok().map(Into::into)
    }

    /// Keeps the library that holds `address` loaded until the process ends.
    pub fn pin(address: *const c_void) {
        // SAFETY: `Dl_info` is four pointers, and `dladdr` only compares the address. `RTLD_NOLOAD` runs no initialiser.
        unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            if libc::dladdr(address, &mut info) != 0 {
                libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
            }
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::c_void;

    use windows_sys::Win32::System::LibraryLoader::*;

    pub fn find(name: &str) -> Option<libloading::Library> {
        libloading::os::windows::Library::open_already_loaded(name).ok().map(Into::into)
    }

    /// Keeps the library that holds `address` loaded until the process ends.
    pub fn pin(address: *const c_void) {
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        // SAFETY: with this flag the address is only compared.
        unsafe { GetModuleHandleExW(flags, address.cast(), &mut std::ptr::null_mut()) };
    }
}
