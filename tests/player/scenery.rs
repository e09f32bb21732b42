//! Props, sets and cameras, and the memory that they give back.

use glam::Vec3;
use pml_player::{Session, Settings};

use crate::support::{Folder, ada, define, difference, object, pause};

fn session(size: [u32; 2]) -> Session {
    let mut settings = Settings::default();
    (settings.size, settings.still, settings.quality) = (size, true, "low".parse().ok());
    Session::new(settings).unwrap()
}

/// Where the first node of a visible thing is.
fn place(session: &mut Session, id: &str, time_ms: f64) -> Option<Vec3> {
    while session.frame().time_ms < time_ms {
        session.step(20.0);
    }
    let instance = session.frame().instances.iter().find(|instance| &*instance.id == id)?;
    Some(instance.world_from_node.last()?.translation.into())
}

#[track_caller]
fn assert_near(actual: Option<Vec3>, expected: Vec3) {
    assert!(actual.is_some_and(|it| it.distance(expected) < 0.06), "{actual:?} is not {expected}");
}

#[test]
fn a_prop_plays_its_clips_and_idle_lists_and_is_moved_and_hidden() {
    let (folder, mut session) = (Folder::new(), session([64, 36]));
    let src = folder.panel("a.gltf", "paint").path("a.gltf").display().to_string();
    let poses = r##"<multiPoses id="up" src="#Rise"/><multiPoses id="aside" src="#Slide"/>
        <idlePoses id="both" random="false"><multiPoses refId="aside" dur="2000"/><multiPoses refId="up" dur="2000"/></idlePoses>"##;
    let body = r#"<animate><multiPoses refId="Rise"/></animate>
        <startIdleList refId="both" begin="2000"/><stopIdleList begin="7500"/>
        <transform position="0 0 -4" begin="9000" dur="1000"/><hide begin="10500"/><show begin="11000"/>"#;
    session
        .send(&(define(&format!(r#"<object id="P" src="{src}">{poses}</object>"#)) + &object("a", "P", body)))
        .unwrap();
    for (time_ms, expected) in
        [(500.0, Vec3::Y), (2500.0, Vec3::X), (4500.0, Vec3::Y), (6500.0, Vec3::X), (8500.0, Vec3::ZERO)]
    {
        assert_near(place(&mut session, "P", time_ms), expected / 2.0);
    }
    assert_near(place(&mut session, "P", 9500.0), Vec3::NEG_Z * 2.0);
    assert_eq!(place(&mut session, "P", 10_600.0), None);
    assert_near(place(&mut session, "P", 11_100.0), Vec3::NEG_Z * 4.0);
}

#[test]
fn the_screens_stand_reaches_the_floor_from_any_height() {
    let mut session = session([64, 36]);
    let screens = r#"<object id="Low" src="builtin:screen" position="1 1 0" scale="0.5"/><object id="Home" src="builtin:SCREEN"/>"#;
    session.send(&define(screens)).unwrap();
    assert_near(place(&mut session, "Low", 20.0), Vec3::X);
    assert_near(place(&mut session, "Home", 20.0), Vec3::new(-1.65, 0.0, -0.3));
}

#[test]
fn the_studio_is_the_default_backdrop_and_gives_way_to_a_set_or_a_colour() {
    let folder = Folder::new();
    let camera = define(r#"<camera id="c" position="0 1.5 5" lookAt="0 1 0"/>"#);
    let picture = |pml: &str, options: &str| {
        let pml = camera.clone() + pml + &ada("p", &pause(10));
        folder.run(&format!("play - --headless --still --size 160x90 --shot 0=a.png {options}"), &pml).succeeds();
        folder.picture("a.png")
    };
    let studio = |attributes: &str| define(&format!(r#"<object id="S" src="builtin:studio" {attributes}/>"#));
    folder.panel("wall.gltf", "paint");
    let (default, hidden) = (picture("", ""), picture(&(studio("") + &object("h", "S", "<hide/>")), ""));
    assert!(
        default == picture(&studio(""), "")
            && difference(&default, &picture(&studio(r#"rotation="0 25 0""#), "")) > 0.1
    );
    assert!(difference(&default, &hidden) > 0.5);
    assert!(hidden == picture(&define(r#"<object id="W" src="wall.gltf" position="0 0 9" scale="3"/>"#), ""));

    // Shadows on the floor would spoil a key.
    let touched = |colour: &str| {
        let picture = picture(&studio(""), &format!("--background {colour}"));
        picture.pixels().filter(|pixel| *pixel != picture.get_pixel(0, 0)).count()
    };
    let [white, key] = ["white", "#00b140"].map(touched);
    assert!(key > 300 && white > key + 30, "{white} {key}");
}

#[test]
fn the_kept_studio_is_the_same_as_a_fresh_one_and_follows_the_camera() {
    let mut session = session([1000, 600]);
    session.step(0.0);
    let view = session.frame().view;
    let [fresh, kept, kept_again] = [(); 3].map(|()| session.picture().unwrap());
    let aside = session.picture_from(pml_messages::View { position: view.position + Vec3::X, ..view }).unwrap();
    assert!(
        fresh == kept && fresh == kept_again && difference(&fresh, &aside) > 0.1 && fresh == session.picture().unwrap()
    );
}

/// It runs itself in a process of its own, since other tests would count in the memory.
#[test]
#[cfg(target_os = "linux")]
fn a_thousand_rounds_of_define_play_and_undefine_leave_memory_flat() {
    use crate::support::Outcome;
    use crate::support::media::{SCREEN, colour_at};

    const ALONE: &str = "PML_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut own = std::process::Command::new(std::env::current_exe().unwrap());
        let outcome = Outcome::of(own.env(ALONE, "1").args(["a_thousand_rounds", "--nocapture"]), "").succeeds();
        return print!("{}", outcome.stdout);
    }
    let resident_kib = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim().trim_end_matches(" kB").parse::<i64>().unwrap()
    };
    let (folder, mut session) = (Folder::new(), session([64, 36]));
    folder.panel("a.gltf", "paint").png("a.png", [256, 256], |_, _| [255, 0, 255, 255]).colours("a.mp4", 0.2);
    folder.ffmpeg("-f lavfi -i sine=d=1 a.wav");
    let mut marks = Vec::new();
    for round in 0..1000 {
        let (root, has_video) = (folder.path("").display().to_string(), round % 100 == 0);
        let video = format!(r#"<video id="v" src="{root}/a.mp4" refId="Screen"/>"#);
        let scene = format!(
            r#"{SCREEN}<object id="p{round}" src="{root}/a.gltf" position="0 0 -1"/><audio id="s" src="{root}/a.wav" refId="p{round}"/>
            <image id="i{round}" src="{root}/a.png" refId="Screen"/><character id="c{round}" src="builtin:ada" position="9 0 0"/>{}"#,
            if has_video { &video } else { "" }
        );
        let body = format!(
            r#"<show refId="i{round}"/><startAudio refId="s"/><animate><multiPoses refId="Rise"/></animate>{}"#,
            if has_video { r#"<startVideo refId="v"/>"# } else { "" }
        );
        session.send(&(define(&scene) + &object(&format!("a{round}"), &format!("p{round}"), &body))).unwrap();
        session.step(100.0);
        assert_eq!(colour_at(&session.picture().unwrap(), 0.5, 0.5), if has_video { "red" } else { "magenta" });
        let prop = session.frame().instances.iter().find(|it| it.id.starts_with('p')).unwrap();
        let (model, bytes_in_use) = (std::sync::Arc::downgrade(&prop.model), session.graphics_bytes());

        let own = ["p", "i", "c"].map(|prefix| format!("{prefix}{round}"));
        let ids = own.iter().map(String::as_str).chain(["s", "Screen", "front"]).chain(has_video.then_some("v"));
        session.send(&define(&ids.map(|id| format!(r#"<undefine refId="{id}"/>"#)).collect::<String>())).unwrap();
        session.step(100.0);
        session.picture().unwrap();
        assert!(session.events().count() > 3 && !session.is_playing() && model.strong_count() == 0);
        assert!(session.graphics_bytes() + 256 * 256 * 4 < bytes_in_use || has_video);
        if [199, 999].contains(&round) {
            marks.push((resident_kib(), session.graphics_bytes()));
        }
    }
    println!("resident KiB and graphics bytes after 200 and 1000 rounds: {marks:?}");
    assert!(marks[1].0 - marks[0].0 < 4096 && marks[1].1 == marks[0].1, "{marks:?}");
}
