//! The feed with a painter that needs no graphics.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use image::RgbaImage;
use pml_budget::Budget;
use pml_feed::{Content, Feed, Packet, Paint, Viewer};
use pml_messages::{Control, ControlKind, Entry, Frame, MenuItem, Scale, ShownControl, View};
use pml_schema::{Anchor, Overlay, PictureFormat, SoundFormat, ViewerCommand, Watch};

/// Its pictures are half-covered red, or with the overlay green. It counts them.
struct Counting(Arc<AtomicUsize>);

impl Paint for Counting {
    fn draw(&mut self, _: &Frame, size: [u32; 2]) -> Result<(), String> {
        self.0.fetch_add(1, Ordering::SeqCst);
        if size == [66, 66] { Err("no such adapter".into()) } else { Ok(()) }
    }

    fn picture(&mut self, frame: &Frame, [width, height]: [u32; 2], has_overlay: bool) -> Result<RgbaImage, String> {
        let alpha = if frame.is_transparent { 128 } else { 255 };
        Ok(RgbaImage::from_pixel(
            width,
            height,
            if has_overlay { [0, 200, 0, alpha] } else { [200, 0, 0, alpha] }.into(),
        ))
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn end_frame(&mut self, _: &[[u32; 2]], _: f64, _: f64) {}
}

fn open(budget: &Budget) -> (Feed, Arc<AtomicUsize>) {
    let drawn = Arc::<AtomicUsize>::default();
    let counter = drawn.clone();
    (Feed::new([32, 16], 50.0, budget.clone(), Arc::new(move || Ok(Box::new(Counting(counter.clone()))))), drawn)
}

fn feed() -> (Feed, Arc<AtomicUsize>) {
    open(&Budget::new(1 << 30))
}

fn pictures(format: PictureFormat) -> Watch {
    Watch { picture: Some(format), ..Watch::default() }
}

fn sized(side: u32) -> Watch {
    Watch { width: Some(side), height: Some(side), ..pictures(PictureFormat::Rgb) }
}

fn watching(feed: &Feed, watch: Watch) -> Viewer {
    let viewer = feed.viewer();
    viewer.watch("w", &watch).unwrap();
    viewer
}

/// Returns once it has been drawn.
fn show(feed: &Feed, frame: &Frame) {
    feed.offer_frame(frame, |_| View::default());
    while feed.is_drawing() {
        std::thread::yield_now();
    }
}

fn show_at(feed: &Feed, time_ms: u32) {
    show(feed, &Frame { time_ms: time_ms.into(), ..Frame::default() });
}

fn taken(viewer: &Viewer) -> Vec<Packet> {
    std::iter::from_fn(|| viewer.take()).map(Result::unwrap).collect()
}

fn times(viewer: &Viewer) -> Vec<f64> {
    taken(viewer).iter().map(|packet| packet.time_ms).collect()
}

#[test]
fn a_stalled_viewer_keeps_its_sound_costs_no_drawing_and_holds_up_nobody() {
    let (feed, drawn) = feed();
    show_at(&feed, 0);
    let stalled = watching(&feed, Watch { sound: Some(SoundFormat::Pcm16), ..sized(16) });
    let (eager, mut seen) = (watching(&feed, Watch { fps: Some(25.0), ..sized(20) }), Vec::new());
    for time_ms in (40..440).step_by(20) {
        feed.offer_sound(time_ms.into(), vec![0.5; 2 * 960]);
        show_at(&feed, time_ms);
        seen.extend(times(&eager));
    }
    assert_eq!(seen, (1..=10).map(|index| f64::from(index) * 40.0).collect::<Vec<_>>());
    assert_eq!(drawn.load(Ordering::SeqCst), 10 + 2);
    let packets = taken(&stalled);
    assert_eq!(packets.len(), 20 + 1);
    assert!(packets[..20].iter().all(|it| *it.payload == 16_384i16.to_le_bytes().repeat(2 * 960)));

    drop((stalled, eager));
    show_at(&feed, 1000);
    assert!(!feed.is_watched() && !feed.is_listened_to() && drawn.load(Ordering::SeqCst) == 12);
}

#[test]
fn a_listener_too_far_behind_is_told_so() {
    let (feed, _) = feed();
    let viewer = watching(&feed, Watch { sound: Some(SoundFormat::Pcm16), ..Watch::default() });
    (0..=301).for_each(|index| feed.offer_sound(f64::from(index) * 100.0, vec![0.0; 2]));
    let failure = viewer.wait().unwrap().err().unwrap();
    assert!(failure.message == "w" && failure.reason.contains("limit of 30 s"), "{failure:?}");
    assert!(viewer.wait().is_none() && !feed.is_listened_to());
}

#[test]
fn a_tone_has_no_seams_at_any_rate() {
    for (rate, channels) in [(8000, 1), (22_050, 2), (48_000, 1), (96_000, 2)] {
        let (feed, _) = feed();
        let watch =
            Watch { sound: Some(SoundFormat::Pcm16), rate: Some(rate), channels: Some(channels), ..Watch::default() };
        let viewer = watching(&feed, watch);
        let level = |seconds: f64| 0.5 * (std::f64::consts::TAU * 440.0 * seconds).sin();
        for first in (48_000..96_000).step_by(487) {
            let samples = (first..first + 487).flat_map(|index| [level(f64::from(index) / 48_000.0) as f32; 2]);
            feed.offer_sound(f64::from(first) / 48.0, samples.collect());
            // Asking again for the same sound loses none.
            viewer.watch("w", &watch).unwrap();
        }
        let mut count = 0;
        for packet in taken(&viewer) {
            assert!((packet.time_ms - 1000.0 - f64::from(count) * 1000.0 / f64::from(rate)).abs() < 1e-6);
            for frame in packet.payload.as_chunks().0.chunks(channels as usize) {
                let expected = level(1.0 + f64::from(count) / f64::from(rate));
                let is_near =
                    |bytes: &[u8; 2]| (f64::from(i16::from_le_bytes(*bytes)) / 32767.0 - expected).abs() < 0.002;
                assert!(count < 30 || frame.iter().all(is_near), "sample {count} at {rate}");
                count += 1;
            }
        }
        assert!(count > rate && count < rate + rate / 100);
    }
}

#[test]
fn pictures_are_counted_out() {
    let (feed, drawn) = feed();
    let viewer = watching(&feed, Watch { count: Some(2), ..sized(16) });
    let mut seen = Vec::new();
    for time_ms in (0..200).step_by(20) {
        if time_ms == 120 {
            assert!(!viewer.is_owed());
            viewer.command("m", &ViewerCommand::More(1));
            assert!(viewer.is_owed());
        }
        show_at(&feed, time_ms);
        seen.extend(times(&viewer));
    }
    assert_eq!((seen, drawn.load(Ordering::SeqCst)), (vec![0.0, 20.0, 120.0], 3));
}

#[test]
fn one_drawing_serves_every_format_with_and_without_the_overlay() {
    let (feed, drawn) = feed();
    let formats =
        [PictureFormat::Rgb, PictureFormat::Rgba, PictureFormat::Jpeg, PictureFormat::Png, PictureFormat::JpegAlpha];
    let viewers = formats.map(|format| watching(&feed, Watch { overlay: Some(Overlay::None), ..pictures(format) }));
    let overlaid = watching(&feed, pictures(PictureFormat::Rgba));
    show(&feed, &Frame { time_ms: 1.5, is_transparent: true, ..Frame::default() });
    assert_eq!(drawn.load(Ordering::SeqCst), 1);

    let [rgb, rgba, jpeg, png, both] = viewers.each_ref().map(|viewer| taken(viewer).remove(0));
    let header =
        [&[0, 1, 1, 0][..], &1536u32.to_le_bytes(), &1.5f64.to_le_bytes(), &[32, 0, 0, 0, 16, 0, 0, 0]].concat();
    assert_eq!(rgb.header()[..], header);
    assert_eq!((&*rgb.payload, &*rgba.payload), (&[100, 0, 0].repeat(512), &[200, 0, 0, 128].repeat(512)));
    assert_eq!(taken(&overlaid)[0].payload[..4], [0, 200, 0, 128]);
    let is_about = |bytes: &[u8], expected: [u8; 4]| {
        let pixel = image::load_from_memory(bytes).unwrap().into_rgba8()[(9, 9)];
        pixel.0.iter().zip(expected).all(|(got, expected)| got.abs_diff(expected) < 4)
    };
    assert!(is_about(&jpeg.payload, [100, 0, 0, 255]) && is_about(&png.payload, [200, 0, 0, 128]));
    let (length, rest) = both.payload.split_first_chunk().unwrap();
    let (colours, matte) = rest.split_at(u32::from_le_bytes(*length) as usize);
    assert!(is_about(colours, [200, 0, 0, 255]) && is_about(matte, [0, 0, 0, 128]));
}

#[test]
fn sizes_and_their_memory_are_limited_and_given_back() {
    let budget = Budget::new(1 << 20);
    let (feed, _) = open(&budget);
    let mut viewers: Vec<_> = [16, 17, 18, 19, 19].map(|side| watching(&feed, sized(side))).into();
    viewers.push(watching(&feed, pictures(PictureFormat::Rgb)));
    assert!(viewers[4].watch("w", &sized(20)).unwrap_err().ends_with("one of 16x16, 17x17, 18x18, 19x19"));
    assert!(viewers[0].watch("w", &sized(4096)).unwrap_err().contains("watching at 4096x4096 needs"));
    viewers[1].watch("w", &Watch { width: Some(100), ..pictures(PictureFormat::Rgb) }).unwrap();
    show_at(&feed, 0);
    let sizes = viewers.iter().map(|viewer| match taken(viewer)[0].content {
        Content::Picture { size, .. } => size,
        other => panic!("{other:?}"),
    });
    assert_eq!(sizes.collect::<Vec<_>>(), [[16, 16], [100, 50], [18, 18], [19, 19], [19, 19], [32, 16]]);
    feed.close();
    drop(viewers);
    assert_eq!(budget.used(), 0);
}

#[test]
fn a_single_picture_is_of_a_later_frame_and_then_gives_its_size_up() {
    let (feed, _) = feed();
    let single = watching(&feed, Watch { count: Some(1), ..sized(20) });
    [0, 20, 40].into_iter().for_each(|time_ms| show_at(&feed, time_ms));
    assert_eq!(times(&single), [20.0]);
    let _others = [16, 17, 18, 19].map(|side| watching(&feed, sized(side)));
    single.command("m", &ViewerCommand::More(1));
    assert!(single.wait().unwrap().err().unwrap().reason.contains("limit of 4 sizes"));
}

#[test]
fn a_size_that_cannot_be_drawn_fails_only_its_viewers() {
    let (feed, _) = feed();
    let [unlucky, other] = [66, 16].map(|side| watching(&feed, sized(side)));
    show_at(&feed, 0);
    assert_eq!(unlucky.wait().unwrap().err().unwrap().reason, "no such adapter");
    assert_eq!(times(&other), [0.0]);
}

#[test]
fn a_single_picture_comes_or_says_why_not() {
    let (feed, _) = feed();
    std::thread::scope(|scope| {
        let picture = scope.spawn(|| feed.picture(&sized(16)));
        (0..).take_while(|_| !picture.is_finished()).for_each(|time_ms| show_at(&feed, time_ms));
        assert_eq!(picture.join().unwrap().unwrap().len(), 16 * 16 * 3);
        let picture = scope.spawn(|| feed.picture(&sized(16)));
        while !feed.is_watched() {
            std::thread::yield_now();
        }
        feed.close();
        assert_eq!(picture.join().unwrap().unwrap_err(), "the player has ended");
    });
}

#[test]
fn controls_are_described_when_they_change_and_take_only_what_they_offer() {
    let shown = |id: &str, kind| {
        let control = Control {
            id: id.into(),
            title: None,
            place: Some(Anchor::Right),
            kind,
            value: "".into(),
            is_visible: true,
        };
        ShownControl { control: Arc::new(control), value: "".into(), opacity: 1.0, is_leaving: false }
    };
    let controls = vec![
        shown("menu", ControlKind::Menu(vec![MenuItem { value: "a".into(), label: "<A>".into() }])),
        shown("slider", ControlKind::Slider(Scale::new(0.0, 10.0, Some(2.0)))),
        shown("field", ControlKind::TextInput),
        shown("label", ControlKind::Label),
        ShownControl { is_leaving: true, ..shown("gone", ControlKind::TextInput) },
    ];
    let (mut frame, (feed, _)) = (Frame { controls, ..Frame::default() }, feed());
    let viewer = watching(&feed, Watch { overlay: Some(Overlay::Data), ..Watch::default() });
    show(&feed, &frame);
    let data: serde_json::Value = serde_json::from_slice(&taken(&viewer)[0].payload).unwrap();
    assert_eq!((&data["controls"][0]["items"][0]["label"], &data["controls"][4]), (&"<A>".into(), &().into()));
    frame.controls[0].opacity = 0.5;
    show(&feed, &frame);
    assert_eq!(taken(&viewer).len(), 0);
    frame.controls[0].value = "a".into();
    show(&feed, &frame);
    assert_eq!(taken(&viewer).len(), 1);

    let enter = |control: &str, value: &str| {
        viewer.command("e", &ViewerCommand::Enter { control: control.into(), value: value.into() });
        let facts = feed.take_entries(&frame, |_| View::default()).into_iter();
        let fact =
            facts.filter_map(|it| if let Entry::Fact(_, value) = it { Some(value.to_string()) } else { None }).next();
        fact.or_else(|| Some(viewer.take()?.err()?.reason)).unwrap_or_default()
    };
    assert_eq!(
        [enter("menu", "a"), enter("slider", "4.7"), enter("slider", "99"), enter("field", " hi ")],
        ["a", "4", "10", "hi"]
    );
    assert_eq!(enter("field", " "), "");
    let long = "x".repeat(2001);
    for (control, value, reason) in [
        ("menu", "b", "no item"),
        ("slider", "NaN", "takes a number"),
        ("label", "x", "takes no input"),
        ("gone", "x", "no control `gone`"),
        ("field", &long, "limit of 2000"),
    ] {
        assert!(enter(control, value).contains(reason), "{control}");
    }
}
