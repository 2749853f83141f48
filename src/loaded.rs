//! Shared libraries that the process has already loaded. Nothing here loads one.

pub use system::{find, path_of, pin};

#[cfg(unix)]
mod system {
    use std::ffi::{OsStr, c_void};
    use std::os::unix::ffi::OsStrExt;
    use std::path::PathBuf;

    pub fn find(name: &str) -> Option<libloading::Library> {
        // SAFETY: `RTLD_NOLOAD` runs no initialiser.
        let library = unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        library.ok().map(Into::into)
    }

    /// The canonical path of the library that holds `address`. `dladdr` would give the path as the host spelled it,
    /// which may be relative to a directory that the host has since left.
    #[cfg(target_os = "linux")]
    pub fn path_of(address: *const c_void) -> Option<PathBuf> {
        let maps = std::fs::read("/proc/self/maps").ok()?;
        maps.split(|&byte| byte == b'\n').find_map(|line| {
            let range = str::from_utf8(line.split(|&byte| byte == b' ').next()?).ok()?.split_once('-')?;
            let [start, end] = [range.0, range.1].map(|bound| usize::from_str_radix(bound, 16).ok());
            let path = &line[line.iter().position(|&byte| byte == b'/')?..];
            (start?..end?).contains(&address.addr()).then(|| OsStr::from_bytes(path).into())
        })
    }

    /// The canonical path of the library that holds `address`.
    #[cfg(not(target_os = "linux"))]
    pub fn path_of(address: *const c_void) -> Option<PathBuf> {
        // SAFETY: `Dl_info` is four pointers, `dladdr` only compares the address, and on success the name is a C string.
        let name = unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0).then(|| std::ffi::CStr::from_ptr(info.dli_fname))?
        };
        std::fs::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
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
    use std::ffi::{OsString, c_void};
    use std::os::windows::ffi::OsStringExt;
    use std::path::PathBuf;

    use windows_sys::Win32::System::LibraryLoader::*;

    pub fn find(name: &str) -> Option<libloading::Library> {
        libloading::os::windows::Library::open_already_loaded(name).ok().map(Into::into)
    }

    /// The full path of the library that holds `address`, with links resolved.
    pub fn path_of(address: *const c_void) -> Option<PathBuf> {
        const LONGEST_PATH: u32 = 32_768;
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
        let (mut module, mut name) = (std::ptr::null_mut(), vec![0; LONGEST_PATH as usize]);
        // SAFETY: with this flag the address is only compared, and the buffer has the length given.
        let length = unsafe {
            let is_found = GetModuleHandleExW(flags, address.cast(), &mut module) != 0;
            is_found.then(|| GetModuleFileNameW(module, name.as_mut_ptr(), LONGEST_PATH))?
        };
        let path = PathBuf::from(OsString::from_wide(&name[..length as usize]));
        // Not every drive has canonical paths, so they are asked for only where they matter.
        if path.is_symlink() { path.canonicalize().ok() } else { Some(path) }
    }

    /// Keeps the library that holds `address` loaded until the process ends.
    pub fn pin(address: *const c_void) {
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        // SAFETY: with this flag the address is only compared.
        unsafe { GetModuleHandleExW(flags, address.cast(), &mut std::ptr::null_mut()) };
    }
}
