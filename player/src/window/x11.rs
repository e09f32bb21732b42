//! What X11 needs beyond winit: outliving the server, and transparent windows without a GPU.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering;

use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

type ErrorHandler = extern "C" fn(display: *mut c_void) -> c_int;
type ExitHandler = extern "C" fn(display: *mut c_void, data: *mut c_void);
type SetErrorHandler = unsafe extern "C" fn(ErrorHandler) -> Option<ErrorHandler>;
type SetExitHandler = unsafe extern "C" fn(display: *mut c_void, ExitHandler, data: *mut c_void);

extern "C" fn on_error(_: *mut c_void) -> c_int {
    super::IS_DISPLAY_LOST.store(true, Ordering::Relaxed);
    0
}

extern "C" fn stay(_: *mut c_void, _: *mut c_void) {}

/// Left to itself, Xlib calls `exit` when its connection breaks, and no file would be completed.
///
/// Does nothing on Wayland, where a lost display is an ordinary error, or with an Xlib older than 1.7.
pub(super) fn survive_loss_of_display(event_loop: &EventLoop<()>) {
    let Ok(RawDisplayHandle::Xlib(handle)) = event_loop.display_handle().map(|it| it.as_raw()) else { return };
    let Some(display) = handle.display else { return };
    // SAFETY: winit has loaded this library and opened `display`, and the two types are those of Xlib.h.
    unsafe {
        let xlib = libc::dlopen(c"libX11.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if xlib.is_null() {
            return;
        }
        let set_error: Option<SetErrorHandler> = std::mem::transmute(libc::dlsym(xlib, c"XSetIOErrorHandler".as_ptr()));
        let set_exit: Option<SetExitHandler> =
            std::mem::transmute(libc::dlsym(xlib, c"XSetIOErrorExitHandler".as_ptr()));
        if let (Some(set_error), Some(set_exit)) = (set_error, set_exit) {
            set_error(on_error);
            set_exit(display.as_ptr(), stay, std::ptr::null_mut());
        }
    }
    // winit may be the first to find the connection broken, and then panics. That is no bug to report.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_in_winit = panic.location().is_some_and(|at| at.file().contains("winit"));
        if is_in_winit && panic.payload_as_str().is_some_and(|text| text.contains("Connection")) {
            super::IS_DISPLAY_LOST.store(true, Ordering::Relaxed);
        } else {
            report(panic);
        }
    }));
}

/// Puts RGBA pictures into a window with alpha, which stays black under the software rasteriser of Mesa 22.
/// `None` unless `window` is such a one on X11.
pub(super) fn picture_putter(window: &Window) -> Option<impl FnMut(&mut [u8], [u32; 2]) + use<>> {
    const DEPTH: u8 = 32;
    /// Of a request, besides its pixels.
    const HEADER_BYTES: usize = 32;
    let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else { return None };
    let (window, (connection, _)) = (handle.window as u32, x11rb::connect(None).ok()?);
    if connection.get_geometry(window).ok()?.reply().ok()?.depth != DEPTH {
        return None;
    }
    let context = connection.generate_id().ok()?;
    connection.create_gc(context, window, &Default::default()).ok()?.check().ok()?;
    Some(move |rgba: &mut [u8], [width, _]: [u32; 2]| {
        // X11 has blue first.
        rgba.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        let row_bytes = 4 * width as usize;
        let rows = ((connection.maximum_request_bytes() - HEADER_BYTES) / row_bytes).max(1);
        for (index, band) in rgba.chunks(rows * row_bytes).enumerate() {
            let (height, top) = ((band.len() / row_bytes) as u16, (index * rows) as i16);
            let put = connection.put_image(
                ImageFormat::Z_PIXMAP,
                window,
                context,
                width as u16,
                height,
                0,
                top,
                0,
                DEPTH,
                band,
            );
            // Waiting keeps pictures from queueing. winit reports a window or a display that has gone.
            put.map(|cookie| cookie.check().ok()).ok();
        }
    })
}
