//! The desktop of Windows, which the tests take in turn.

use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use windows_sys::Win32::Graphics::Gdi::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{MSG, PM_NOREMOVE, PM_QS_SENDMESSAGE, PeekMessageW};

use super::{Platform, Screenshot, Sdl};
use crate::harness::Process;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    Win32,
}

/// Recent FNA uses SDL3. The 32-bit games are from the years of SDL2.
pub const ANY: Platform = Platform { system: System::Win32, sdl: if usize::BITS == 64 { 3 } else { 2 } };

/// Makes a test of each function that takes a `Desktop`.
macro_rules! on_every_platform {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn win32() {
                $crate::desktop::ANY.run(super::$test);
            }
        }
    )*};
}
pub(crate) use on_every_platform;

pub struct Server {
    _turn: MutexGuard<'static, ()>,
}

impl System {
    pub fn is_wayland(self) -> bool {
        false
    }

    /// Answers only the driver's messages. Wine repaints a window that has a new surface, which would erase the frame.
    pub fn keep_up(self, _: &Sdl) {
        // SAFETY: there is room for one message.
        unsafe { PeekMessageW(&mut MSG::default(), null_mut(), 0, 0, PM_NOREMOVE | PM_QS_SENDMESSAGE) };
    }

    pub fn missing(self) -> Option<&'static str> {
        None
    }

    pub fn start(self) -> Server {
        static SCREEN: Mutex<()> = Mutex::new(());
        Server { _turn: SCREEN.lock().unwrap_or_else(PoisonError::into_inner) }
    }
}

impl Server {
    pub fn admit(&self, process: Process) -> Process {
        process
    }
}

impl Screenshot {
    pub fn take() -> Self {
        // SAFETY: the objects are made and deleted here, and `pixels` has room for the rows that the header describes.
        unsafe {
            let screen = GetDC(null_mut());
            let [width, height] = [HORZRES, VERTRES].map(|side| GetDeviceCaps(screen, side as i32));
            let (copy, bitmap) = (CreateCompatibleDC(screen), CreateCompatibleBitmap(screen, width, height));
            SelectObject(copy, bitmap);
            assert_ne!(BitBlt(copy, 0, 0, width, height, screen, 0, 0, SRCCOPY), 0);
            DeleteDC(copy);

            // A negative height puts the top row first.
            let header = BITMAPINFOHEADER {
                biSize: size_of::<BITMAPINFOHEADER>() as u32,
                biWidth: width,
                biHeight: -height,
                biPlanes: 1,
                biBitCount: 32,
                ..Default::default()
            };
            let mut info = BITMAPINFO { bmiHeader: header, ..Default::default() };
            let mut pixels = vec![[0; 4]; (width * height) as usize];
            let rows =
                GetDIBits(screen, bitmap, 0, height as u32, pixels.as_mut_ptr().cast(), &mut info, DIB_RGB_COLORS);
            assert_eq!(rows, height);
            DeleteObject(bitmap);
            ReleaseDC(null_mut(), screen);
            Self { pixels, width: width as usize, channels: [2, 1, 0] }
        }
    }
}
