//! Checks the machine's devices and fonts.

use pml_render::{Gpu, RenderError};

use super::finding::Finding;
use super::{Visit, system};

pub(super) fn graphics(visit: &Visit) -> Finding {
    match Gpu::headless() {
        Ok(gpu) if gpu.is_software() => {
            Finding::ok(format!("{}; the processor draws, which is slower than a GPU with its driver", gpu.name()))
        }
        Ok(gpu) => Finding::ok(gpu.name()),
        Err(error) => {
            let cause = if let RenderError::NoAdapter(cause) = error { cause } else { error.to_string() };
            Finding::fault(format!("there is no adapter, so nothing can be drawn: {cause}"))
                .mend(visit.system.install(&[&system::DRIVER]))
        }
    }
}

/// Whether a display is named, and the libraries are there that a window loads for it.
#[cfg(target_os = "linux")]
pub(super) fn display(visit: &Visit) -> Finding {
    use std::ffi::CStr;
    const WAYLAND: &[&CStr] = &[c"libwayland-client.so.0", c"libxkbcommon.so.0"];
    const X11: &[&CStr] =
        &[c"libX11.so.6", c"libX11-xcb.so.1", c"libXcursor.so.1", c"libXi.so.6", c"libxkbcommon-x11.so.0"];

    let kinds =
        [("WAYLAND_DISPLAY", "Wayland", WAYLAND), ("WAYLAND_SOCKET", "Wayland", WAYLAND), ("DISPLAY", "X11", X11)];
    let named = kinds.into_iter().find_map(|(variable, kind, libraries)| {
        Some((std::env::var(variable).ok().filter(|name| !name.is_empty())?, kind, libraries))
    });
    let Some((name, kind, libraries)) = named else {
        return Finding::missing("neither DISPLAY nor WAYLAND_DISPLAY is set, so no window can open")
            .mend("start the player from a desktop, or give it --headless");
    };
    // SAFETY: the names end in a nul, and they are those of the system's libraries, which a window loads just so.
    let is_absent = |library: &&&CStr| unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY) }.is_null();
    let absent = Vec::from_iter(libraries.iter().filter(is_absent).map(|library| library.to_string_lossy()));
    if absent.is_empty() {
        return Finding::ok(format!("{kind}, at {name}"));
    }
    Finding::fault(format!("a window on {kind} needs {}", absent.join(", ")))
        .mend(visit.system.install(&[&system::WINDOW_LIBRARIES]))
}

pub(super) fn sound(visit: &Visit) -> Finding {
    let cause = match pml_audio::describe_device(visit.audio_device.as_deref()) {
        Ok(device) => return Finding::ok(device),
        Err(cause) => cause,
    };
    Finding::missing(format!("there is no device, so only recordings and streams have sound: {cause}")).mend(
        if visit.audio_device.is_some() {
            "give --audio-device a part of a device's name, or leave it out".into()
        } else if cfg!(target_os = "linux") {
            format!("connect one, or if other programs have sound: {}", visit.system.install(&[&system::SOUND_BRIDGE]))
        } else {
            "connect one, and choose it in the system's settings".into()
        },
    )
}

pub(super) fn fonts(visit: &Visit) -> Finding {
    let groups = [
        (&system::CJK_FONTS, &[("Chinese", '们'), ("Japanese", 'で'), ("Korean", '한')][..]),
        (&system::OTHER_FONTS, &[("Arabic", 'م'), ("Devanagari", 'न'), ("Hebrew", 'ש'), ("Thai", 'ก')]),
    ];
    let (mut present, mut absent, mut wanted) = (vec!["Latin", "Greek", "Cyrillic"], Vec::new(), Vec::new());
    for (software, scripts) in groups {
        let known = absent.len();
        for &(script, letter) in scripts {
            if pml_ui::system_has_glyph(letter) { &mut present } else { &mut absent }.push(script);
        }
        wanted.extend((absent.len() > known).then_some(software));
    }
    if absent.is_empty() {
        return Finding::ok(format!("for {}", present.join(", ")));
    }
    Finding::missing(format!("none for {}, so such text is drawn as boxes", absent.join(", ")))
        .mend(visit.system.install(&wanted))
}
