//! Draws over a plain green picture, and looks at where that has changed.

use std::sync::LazyLock;

use egui::{Event, PointerButton, Pos2, RawInput, Rect, ViewportId, vec2};
use pml_messages::{Control, ControlKind, Entry, Frame, ShownControl, Subtitle};
use pml_render::{Gpu, Offscreen, Quality, Renderer};
use pml_ui::{FrameTimes, Ui};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

struct Painter(Renderer, Ui);

/// The left, top, right and bottom of what was drawn, and how many of its pixels are white.
type Marks = Option<([u32; 4], usize)>;

impl Painter {
    fn new() -> Painter {
        let renderer = Renderer::new(&GPU, Offscreen::FORMAT, Quality::Low);
        Painter(renderer, Ui::new(&GPU.device, &GPU.queue, Offscreen::FORMAT))
    }

    fn marks(&mut self, texts: &[&str], size: [u32; 2], scale: f32, times: Option<&FrameTimes>) -> Marks {
        let subtitles = texts.iter().map(|&text| Subtitle { speaker: "Ada".into(), text: text.into() }).collect();
        let frame = Frame { background: Some([0.0, 1.0, 0.0]), subtitles, ..Frame::default() };
        let target = Offscreen::new(&GPU, size).unwrap();
        self.0.draw(&frame, target.view());
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32) / scale));
        let mut input = RawInput { screen_rect, ..RawInput::default() };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        let mut overlay = |ui: &mut egui::Ui| times.iter().for_each(|times| times.show(ui));
        self.1.interact(&frame, target.view(), input, if times.is_some() { Some(&mut overlay) } else { None });
        let mut rgba = Vec::new();
        target.read(&mut rgba).unwrap();
        let pixels = rgba.as_chunks::<4>().0;
        assert!(pixels.iter().all(|pixel| pixel[3] == 255));
        let changed = pixels.iter().zip(0..).filter(|(pixel, _)| **pixel != [0, 255, 0, 255]);
        let places = changed.map(|(_, index)| [index % size[0], index / size[0]]).map(|[x, y]| [x, y, x + 1, y + 1]);
        let bounds = places.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
        Some((bounds, pixels.iter().filter(|pixel| pixel[0] > 200).count()))
    }
}

#[test]
fn a_subtitle_is_centred_at_the_foot_and_comes_and_goes() {
    let mut painter = Painter::new();
    let mut marks = |texts: &[&str]| painter.marks(texts, [1280, 720], 1.0, None);
    let hello = marks(&["Hello, my name is Ada."]);
    let ([left, top, right, bottom], white) = hello.unwrap();
    assert!((left + right).abs_diff(1280) <= 2 && top > 600 && bottom < 700 && white > 600, "{hello:?}");
    assert_eq!(marks(&[]), None);
    assert_eq!(marks(&["Hello, my name is Ada."]), hello);
    assert!(marks(&["Bye."]).unwrap().0[0] > left + 50);
    assert!(marks(&["Hello.", "Bye."]).unwrap().0[1] < top - 40);
}

#[test]
fn subtitles_go_by_the_picture_and_the_overlay_by_the_display() {
    let mut painter = Painter::new();
    let mut width = |texts: &[&str], size, scale, times| {
        let ([left, _, right, _], _) = painter.marks(texts, size, scale, times).unwrap();
        right - left
    };
    let small = width(&["Good morning"], [640, 480], 1.0, None);
    assert!(width(&["Good morning"], [1280, 960], 1.0, None).abs_diff(2 * small) < 10);
    assert!(width(&["Good morning"], [640, 480], 2.0, None).abs_diff(small) < 6);
    let mut times = FrameTimes::default();
    times.push(16.0);
    let small = width(&[], [640, 480], 1.0, Some(&times));
    assert!(width(&[], [640, 480], 2.0, Some(&times)).abs_diff(2 * small) < 4);
}

#[test]
fn any_text_stays_inside_the_picture_and_off_the_face() {
    let mut painter = Painter::new();
    for text in [
        "word ".repeat(500),
        "x".repeat(2000),
        "a\n".repeat(50),
        "مرحبا (١٢) שלום, abc ".repeat(90),
        "Grüße, Привет, 你好 🙂\u{0}\u{202e}".into(),
    ] {
        for [width, height] in [[640, 360], [360, 640]] {
            let ([left, top, right, bottom], _) = painter.marks(&[&text], [width, height], 1.0, None).unwrap();
            assert!(left > 0 && right < width && top > height * 2 / 3 && bottom < height, "{text:.20}: top {top}");
        }
        painter.marks(&[&text], [1, 1], 1.0, Some(&FrameTimes::default()));
    }
}

#[test]
fn a_tap_on_a_text_input_brings_up_a_keyboard_only_where_it_is_offered() {
    let typed = |is_offered: bool| {
        let (Painter(_, mut ui), target) = (Painter::new(), Offscreen::new(&GPU, [540, 960]).unwrap());
        if is_offered {
            ui.offer_keyboard();
        }
        let control = Control {
            id: "q".into(),
            title: None,
            place: None,
            kind: ControlKind::TextInput,
            value: "".into(),
            is_visible: true,
        };
        let controls =
            vec![ShownControl { control: control.into(), value: "".into(), opacity: 1.0, is_leaving: false }];
        let (mut frame, mut facts, mut time) = (Frame { controls, ..Frame::default() }, Vec::new(), 0.0);
        // The field; shift, Q, W, E and backspace; the digits, 1 and enter.
        for [x, y] in
            [[40, 907], [60, 875], [50, 795], [100, 795], [150, 795], [480, 875], [110, 915], [50, 795], [490, 915]]
        {
            let (pos, button, modifiers) = (Pos2::new(x as f32, y as f32), PointerButton::Primary, Default::default());
            let [press, release] =
                [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
            for events in [vec![], vec![Event::PointerMoved(pos)], vec![press], vec![release], vec![]] {
                time += 0.2;
                let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(540.0, 960.0)));
                let input = RawInput { screen_rect, events, time: Some(time), ..RawInput::default() };
                for entry in ui.interact(&frame, target.view(), input, None).entries {
                    match entry {
                        Entry::Value(_, value) => frame.controls[0].value = value,
                        Entry::Fact(_, value) => facts.push(value.to_string()),
                        Entry::User(_) => {}
                    }
                }
            }
        }
        (facts, ui.covers([270.0, 800.0]))
    };
    assert_eq!([typed(true), typed(false)], [(vec!["Qw1".into()], false), (Vec::new(), false)]);
}
