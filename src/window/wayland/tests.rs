//! The real libwayland, with the test as the compositor.

use std::io::{Read, Write};
use std::os::fd::IntoRawFd;
use std::os::unix::net::UnixStream;
use std::thread;

use super::*;

const LONG: Duration = Duration::from_secs(10);
/// `wl_surface.frame` of object 2, which makes object 3.
const REQUEST: [u32; 3] = [2, 12 << 16 | FRAME, 3];
/// `wl_callback.done` of object 3.
const DONE: [u32; 3] = [3, 12 << 16, 0];

/// Runs `test` with a frame requested, and with the client's and the compositor's end of the socket.
fn with_request(test: impl FnOnce(&mut FrameCallbacks, UnixStream, UnixStream)) {
    let (client, compositor) = UnixStream::pair().unwrap();
    // SAFETY: each symbol has this type, and the display outlives the surface, which outlives the callbacks.
    unsafe {
        let library = Library::new("libwayland-client.so.0").unwrap();
        let connect = library.get::<extern "C" fn(c_int) -> Object>(b"wl_display_connect_to_fd").unwrap();
        let create = library.get::<extern "C" fn(Object, Object) -> Object>(b"wl_proxy_create").unwrap();
        let display = connect(client.try_clone().unwrap().into_raw_fd());
        let surface = create(display, *library.get(b"wl_surface_interface").unwrap());
        let addresses = WaylandSurface { display: display.expose_provenance(), surface: surface.expose_provenance() };
        let mut callbacks = FrameCallbacks::new(addresses).unwrap();
        assert!(callbacks.wait(Duration::ZERO), "the first frame is always wanted");
        callbacks.request();
        test(&mut callbacks, client, compositor);
        drop(callbacks);
        for (name, object) in [("wl_proxy_destroy", surface), ("wl_display_disconnect", display)] {
            library.get::<extern "C" fn(Object)>(name.as_bytes()).unwrap()(object);
        }
    }
}

fn answer(compositor: &mut UnixStream) {
    let mut request = [0u32; 3];
    compositor.read_exact(bytemuck::bytes_of_mut(&mut request)).unwrap();
    assert_eq!(request, REQUEST);
    compositor.write_all(bytemuck::bytes_of(&DONE)).unwrap();
}

#[test]
fn a_frame_is_wanted_only_once_the_compositor_has_said_so() {
    with_request(|callbacks, _, mut compositor| {
        assert!(!callbacks.wait(Duration::from_millis(20)));
        answer(&mut compositor);
        assert!(callbacks.wait(Duration::ZERO));
    });
}

#[test]
fn a_request_behind_a_full_socket_goes_as_soon_as_there_is_room() {
    with_request(|callbacks, mut client, mut compositor| {
        client.set_nonblocking(true).unwrap();
        let mut backlog = vec![0; std::iter::from_fn(|| client.write(&[0; 64]).ok()).sum()];
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_millis(100));
                compositor.set_read_timeout(Some(LONG)).unwrap();
                compositor.read_exact(&mut backlog).unwrap();
                answer(&mut compositor);
            });
            assert!(callbacks.wait(LONG));
        });
    });
}

#[test]
fn a_broken_connection_is_left_for_the_driver_to_report() {
    with_request(|callbacks, _, compositor| {
        drop(compositor);
        assert!(callbacks.wait(LONG));
    });
}
