//! Hears when a Wayland compositor wants the next frame.
//!
//! A compositor asks for no frames of a window that it does not show, and tells nobody why. A driver's FIFO present
//! waits for that request without a limit, so we wait for it first, with one.

#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::ffi::{c_int, c_void};
use std::io::{Error, ErrorKind};
use std::ptr::{null, with_exposed_provenance_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use libloading::Library;

use crate::loaded;

/// The opcode of `wl_surface.frame`.
const FRAME: u32 = 3;

type Object = *mut c_void;
type Listener = unsafe extern "C" fn(*const AtomicBool, Object, u32);

/// The addresses of a `wl_display` and of a `wl_surface` on it.
#[derive(Clone, Copy, Debug)]
pub struct WaylandSurface {
    pub display: usize,
    pub surface: usize,
}

macro_rules! client {
    ($($name:ident: $type:ty,)*) => {
        struct Client {
            $($name: $type,)*
            _library: Library,
        }

        impl Client {
            fn bind() -> Option<Self> {
                let library = loaded::find("libwayland-client.so.0")?;
                // SAFETY: each field has the type of its symbol.
                unsafe { Some(Self { $($name: *library.get(stringify!($name).as_bytes()).ok()?,)* _library: library }) }
            }
        }
    };
}

client! {
    wl_callback_interface: &'static u8,
    wl_display_create_queue: unsafe extern "C" fn(Object) -> Object,
    wl_display_dispatch_queue_pending: unsafe extern "C" fn(Object, Object) -> c_int,
    wl_display_prepare_read_queue: unsafe extern "C" fn(Object, Object) -> c_int,
    wl_display_read_events: unsafe extern "C" fn(Object) -> c_int,
    wl_display_cancel_read: unsafe extern "C" fn(Object),
    wl_display_flush: unsafe extern "C" fn(Object) -> c_int,
    wl_display_get_fd: unsafe extern "C" fn(Object) -> c_int,
    wl_event_queue_destroy: unsafe extern "C" fn(Object),
    wl_proxy_create_wrapper: unsafe extern "C" fn(Object) -> Object,
    wl_proxy_wrapper_destroy: unsafe extern "C" fn(Object),
    wl_proxy_set_queue: unsafe extern "C" fn(Object, Object),
    wl_proxy_marshal_constructor: unsafe extern "C" fn(Object, u32, *const u8, ...) -> Object,
    wl_proxy_add_listener: unsafe extern "C" fn(Object, *const Listener, *const AtomicBool) -> c_int,
    wl_proxy_destroy: unsafe extern "C" fn(Object),
}

/// Frame callbacks on an event queue of our own, which leaves the host's events alone.
pub struct FrameCallbacks {
    client: &'static Client,
    display: Object,
    surface: Object,
    queue: Object,
    callback: Option<Object>,
    is_wanted: Box<AtomicBool>,
}

// SAFETY: libwayland's objects belong to no thread.
unsafe impl Send for FrameCallbacks {}

impl FrameCallbacks {
    /// # Safety
    /// The display and the surface outlive the result.
    pub unsafe fn new(WaylandSurface { display, surface }: WaylandSurface) -> Option<Self> {
        static CLIENT: OnceLock<Option<Client>> = OnceLock::new();
        let client = CLIENT.get_or_init(Client::bind).as_ref()?;
        let [display, surface] = [display, surface].map(with_exposed_provenance_mut);
        // SAFETY: the caller has seen that the display is connected.
        let queue = unsafe { (client.wl_display_create_queue)(display) };
        (!queue.is_null()).then(|| Self {
            client,
            display,
            surface,
            queue,
            callback: None,
            is_wanted: Box::new(true.into()),
        })
    }

    /// Call it just before a present, whose commit carries the request.
    pub fn request(&mut self) {
        unsafe extern "C" fn done(is_wanted: *const AtomicBool, _: Object, _: u32) {
            // SAFETY: the flag outlives the callback.
            unsafe { &*is_wanted }.store(true, Ordering::Relaxed);
        }
        static LISTENER: Listener = done;
        self.forget_callback();
        let client = self.client;
        // SAFETY: the surface is alive. The wrapper puts the callback on our queue from its first moment.
        unsafe {
            let wrapper = (client.wl_proxy_create_wrapper)(self.surface);
            if wrapper.is_null() {
                return;
            }
            (client.wl_proxy_set_queue)(wrapper, self.queue);
            let callback =
                (client.wl_proxy_marshal_constructor)(wrapper, FRAME, client.wl_callback_interface, null::<u8>());
            (client.wl_proxy_wrapper_destroy)(wrapper);
            if !callback.is_null() {
                (client.wl_proxy_add_listener)(callback, &LISTENER, &*self.is_wanted);
                self.is_wanted.store(false, Ordering::Relaxed);
                self.callback = Some(callback);
            }
        }
    }

    /// Returns whether a present can go ahead. On a broken connection it can, and the driver reports the loss.
    pub fn wait(&mut self, limit: Duration) -> bool {
        let (client, start, mut is_late) = (self.client, Instant::now(), false);
        // SAFETY: the display and the queue are alive, and each prepared read is made or cancelled.
        unsafe {
            while (client.wl_display_dispatch_queue_pending)(self.display, self.queue) >= 0
                && !self.is_wanted.load(Ordering::Relaxed)
            {
                if is_late {
                    return false;
                }
                if (client.wl_display_prepare_read_queue)(self.display, self.queue) == 0 {
                    let is_full = (client.wl_display_flush)(self.display) < 0
                        && Error::last_os_error().kind() == ErrorKind::WouldBlock;
                    let socket = (client.wl_display_get_fd)(self.display);
                    match is_readable(socket, is_full, limit.saturating_sub(start.elapsed())) {
                        true => _ = (client.wl_display_read_events)(self.display),
                        false => (client.wl_display_cancel_read)(self.display),
                    }
                    is_late = start.elapsed() >= limit;
                }
            }
        }
        true
    }

    fn forget_callback(&mut self) {
        if let Some(callback) = self.callback.take() {
            // SAFETY: the callback is ours, and only this thread dispatches its queue.
            unsafe { (self.client.wl_proxy_destroy)(callback) };
        }
    }
}

impl Drop for FrameCallbacks {
    fn drop(&mut self) {
        self.forget_callback();
        // SAFETY: nothing is left on the queue, and its display is alive.
        unsafe { (self.client.wl_event_queue_destroy)(self.queue) };
    }
}

/// If the socket was too full for our requests, the wait also ends when it has room: no answer can come before they go.
#[cfg(unix)]
fn is_readable(fd: c_int, is_full: bool, limit: Duration) -> bool {
    let mut socket = libc::pollfd { fd, events: libc::POLLIN | if is_full { libc::POLLOUT } else { 0 }, revents: 0 };
    // SAFETY: one valid entry.
    unsafe { libc::poll(&mut socket, 1, limit.as_micros().div_ceil(1000) as c_int) };
    socket.revents & !libc::POLLOUT != 0
}

#[cfg(not(unix))]
fn is_readable(_: c_int, _: bool, _: Duration) -> bool {
    unreachable!("libwayland exists only on Unix")
}
