//! `--background transparent`.

use image::RgbaImage;

use crate::support::{Folder, ada, define, sound, speak};

fn over(picture: &RgbaImage, grey: f32) -> impl Iterator<Item = f32> {
    picture
        .pixels()
        .flat_map(move |it| [0, 1, 2].map(|channel| grey + (f32::from(it[channel]) - grey) * f32::from(it[3]) / 255.0))
}

#[test]
fn laid_over_a_colour_a_shot_is_the_one_drawn_on_that_colour() {
    let folder = Folder::new();
    let pml = define(r#"<character id="Ada"/><camera id="c" shot="closeUp" lookAt="Ada"/><label id="l" value="Hi"/>"#);
    // Smoothing finds its edges by contrast, so it differs a little with the background.
    for (antialiasing, most, exceptions) in [("4x", 4.0, 0), ("smoothing", 30.0, 75)] {
        let [clear, white, black] = ["transparent", "white", "black"].map(|background| {
            let look = format!("--quality low --antialiasing {antialiasing} --background {background}");
            folder.run(&format!("play - --headless --still --size 160x160 {look} --shot 0=a.png"), &pml).succeeds();
            folder.picture("a.png")
        });
        assert_eq!([clear[(159, 0)][3], clear[(80, 90)][3]], [0, 255]);
        assert!(clear.pixels().filter(|it| (20..235).contains(&it[3])).count() > 150, "edges are soft");
        for (drawn, grey) in [(white, 255.0), (black, 0.0)] {
            let errors: Vec<_> = over(&clear, grey).zip(over(&drawn, grey)).map(|(a, b)| (a - b).abs()).collect();
            let wrong = errors.iter().filter(|&&error| error > most).count();
            let mean = errors.iter().sum::<f32>() / errors.len() as f32;
            assert!(wrong <= exceptions && mean < 0.5, "{antialiasing} over {grey}: {wrong}, {mean}");
        }
    }
}

#[test]
fn a_journal_replays_with_its_transparent_background() {
    let folder = Folder::new();
    folder
        .run("serve --headless --stdio --size 32x18 --background transparent --journal j", &ada("a", &speak("Hi.")))
        .succeeds();
    folder.run("play j --headless --quality low --shot 0=a.png", "").succeeds();
    assert_eq!(folder.picture("a.png")[(0, 0)][3], 0);
}

#[test]
fn webm_and_mov_keep_alpha_and_sound_and_mp4_says_that_it_cannot() {
    let (folder, pml) = (Folder::new(), ada("a", &speak("Hi.")));
    let record = |options: &str| {
        let usual = "play - --headless --size 95x54 --fps 10 --duration 600 --quality low --background transparent";
        folder.run(&format!("{usual} --shot 0=shot.png --record {options}"), &pml)
    };
    let first_loud = |name: &str| sound(&folder.path(name)).iter().position(|it| it.abs() > 0.1).unwrap();
    record("mixed.wav").succeeds();
    // ffmpeg's own decoder of VP9 leaves alpha out. The second time, a file of its own kind is replaced.
    for (name, decoder) in [("a.webm", "-c:v libvpx-vp9"), ("a.mov", "")] {
        for _ in 0..2 {
            record(&format!("{name} --strict")).succeeds();
        }
        folder.ffmpeg(&format!("{decoder} -i {name} -frames:v 1 -pix_fmt rgba first.png -c:a pcm_s16le decoded.wav"));
        let (shot, first) = (folder.picture("shot.png"), folder.picture("first.png"));
        let errors = shot.enumerate_pixels().map(|(x, y, pixel)| u32::from(pixel[3].abs_diff(first[(x, y)][3])));
        assert!(errors.sum::<u32>() < 2 * 95 * 54 && first[(95, 0)][3] < 4, "{name}");
        assert!(first_loud("decoded.wav").abs_diff(first_loud("mixed.wav")) < 480, "{name}");
    }
    record("a.mp4 --strict").fails(1, "has no alpha");
    record("a.mp4").succeeds();
    folder.ffmpeg("-i a.mp4 -frames:v 1 first.png");
    let (shot, first) = (folder.picture("shot.png"), folder.picture("first.png"));
    let clear = shot.enumerate_pixels().filter(|(.., pixel)| pixel[3] == 0);
    assert!(clear.filter(|&(x, y, _)| first[(x, y)][0] > 40).count() < 20, "what is clear is black");
}
