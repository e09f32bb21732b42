//! Drops a file on an X window as a file manager does, by the XDND protocol.
#![cfg(target_os = "linux")]

use std::path::Path;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

/// Returns once the window has taken the drop.
pub fn drop_file(display: &str, window: u32, path: &Path) {
    let (x, screen) = x11rb::connect(Some(display)).unwrap();
    let (root, own) = (x.setup().roots[screen].root, x.generate_id().unwrap());
    x.create_window(0, own, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new()).unwrap();
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let tell = |name: &str, data: [u32; 5]| {
        x.send_event(false, window, EventMask::NO_EVENT, ClientMessageEvent::new(32, window, atom(name), data))
            .unwrap();
        x.flush().unwrap();
    };
    x.set_selection_owner(own, atom("XdndSelection"), 0u32).unwrap();
    tell("XdndEnter", [own, 5 << 24, atom("text/uri-list"), 0, 0]);
    tell("XdndPosition", [own, 0, 100 << 16 | 100, 0, atom("XdndActionCopy")]);
    loop {
        match x.wait_for_event().unwrap() {
            Event::SelectionRequest(it) => {
                let list = format!("file://{}\r\n", path.display().to_string().replace(' ', "%20"));
                x.change_property8(PropMode::REPLACE, it.requestor, it.property, it.target, list.as_bytes()).unwrap();
                let (time, requestor, selection, target, property) =
                    (it.time, it.requestor, it.selection, it.target, it.property);
                let response_type = SELECTION_NOTIFY_EVENT;
                let done =
                    SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
                x.send_event(false, requestor, EventMask::NO_EVENT, done).unwrap();
                tell("XdndDrop", [own, 0, 0, 0, 0]);
            }
            Event::ClientMessage(message) if message.type_ == atom("XdndFinished") => return,
            _ => {}
        }
    }
}
