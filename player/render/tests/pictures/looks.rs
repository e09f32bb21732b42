//! The switches beside the quality level, and changes that are prepared on another thread.

use std::sync::mpsc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use pml_characters::Material;
use pml_render::{Antialiasing, Job, Look, LookRequest, Offscreen, Quality, Renderer};

use crate::studio::*;

fn greys(picture: &Picture) -> usize {
    picture.pixels().filter(|pixel| (30..225).contains(&pixel[0])).count()
}

fn slanted() -> pml_messages::Frame {
    frame([place(square(unlit(Vec4::ONE)), Affine3A::from_quat(Quat::from_rotation_z(0.3)))])
}

#[test]
fn antialiasing_and_resolution_do_not_depend_on_the_level() {
    let shot = |look: Look| shoot(&mut Renderer::new(&GPU, Offscreen::FORMAT, look), &slanted());
    assert_eq!(greys(&shot(Look { antialiasing: Antialiasing::Off, ..Quality::High.into() })), 0);
    assert!(greys(&shot(Look { antialiasing: Antialiasing::Multisampling, ..Quality::Low.into() })) > 100);
    let halved = shot(Look { antialiasing: Antialiasing::Off, resolution: 50, ..Quality::Low.into() });
    assert!(greys(&halved) > 200);
    assert_eq!([halved.at(0.0, 0.4), halved.at(0.0, 0.7)], [WHITE, BLACK]);
}

#[test]
fn without_shadows_nothing_darkens_anything() {
    let wall = place(square(Material::default()), Affine3A::from_scale(Vec3::splat(2.0)));
    let (bare, shaded) = (frame([wall.clone()]), frame([wall, moved(square(Material::default()), -0.5, 0.5, 0.6)]));
    let darkening = |shadows| {
        let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, Look { shadows, ..Quality::Low.into() });
        shoot(&mut renderer, &bare).at(0.25, -0.2)[0] - shoot(&mut renderer, &shaded).at(0.25, -0.2)[0]
    };
    assert!(darkening(true) > 40);
    assert_eq!(darkening(false), 0);
}

#[test]
fn no_frame_waits_for_work_that_is_done_elsewhere() {
    let (sender, jobs) = mpsc::channel();
    let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, Quality::Low);
    renderer.spawn_jobs_with(move |job| drop(sender.send(job)));
    let work = |jobs: Vec<Job>| std::thread::spawn(|| jobs.into_iter().map(Job::run).count()).join().unwrap();
    let frame = slanted();
    assert!((0..2).all(|_| shoot(&mut renderer, &frame).at(0.0, 0.0) == BLACK) && renderer.is_preparing());
    assert_eq!(work(jobs.try_iter().collect()), 1);
    let smooth = shoot(&mut renderer, &frame);
    assert!(smooth.at(0.0, 0.0) == WHITE && !renderer.is_preparing());

    let rough = Look { antialiasing: Antialiasing::Off, ..renderer.look() };
    renderer.set_look(rough);
    assert!(shoot(&mut renderer, &frame) == smooth);
    assert_eq!(work(jobs.try_iter().collect()), 1);
    let picture = shoot(&mut renderer, &frame);
    assert_eq!((picture.at(0.0, 0.0), greys(&picture), renderer.look()), (WHITE, 0, rough));

    // Once the other thread has gone, the work is done in the frame.
    drop(jobs);
    let other = slanted();
    shoot(&mut renderer, &other);
    assert!(shoot(&mut renderer, &other) == picture);
}

#[test]
fn slow_frames_lower_only_an_open_level() {
    for quality in [None, Some(Quality::Medium)] {
        let mut renderer =
            Renderer::automatic(&GPU, Offscreen::FORMAT, LookRequest { quality, ..LookRequest::default() });
        let before = renderer.look();
        (0..7).for_each(|_| renderer.pace(200.0));
        assert_eq!(renderer.look() == before, quality.is_some());
    }
}
