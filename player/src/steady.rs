//! Tests that the frame loop allocates nothing in a frame in which nothing begins.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use clap::Parser;
use pml_engines::files::Files;

use crate::capture::Capture;
use crate::player::Player;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator, and the count itself allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Ada speaks, gestures and blushes, Ben carries a book about under a moving camera, and the rest point and look.
fn scene(extras: usize) -> String {
    let place = |index| format!(r#"<character id="c{index}" src="builtin:mei" position="{index} 0 -6"/>"#);
    let act = |index| {
        format!(
            r#"<character refId="c{index}"><animate dur="30s"><gesture refId="point" target="Ben"/></animate>
                 <animate dur="30s"><gesture refId="gaze" target="Ada"/></animate></character>"#
        )
    };
    let (places, acts): (String, String) = (0..extras).map(|index| (place(index), act(index))).unzip();
    format!(
        r#"<definitions>{places}
             <object id="Studio" src="builtin:studio"/><object id="Screen" src="builtin:screen" position="-3 1.5 0"/>
             <object id="Book" src="builtin:book" position="1.3 0.9 0.5"/>
             <character id="Ben" src="builtin:ben" position="1.3 0 0"/><character id="Ada" src="builtin:ada"/>
             <camera id="follow" shot="full" lookAt="Ben"/>
           </definitions>
           <actions start="true">{acts}
             <character refId="Ada">
               <speak><text>{words}</text></speak>
               <animate repeat="30"><gesture refId="wave"/></animate>
               <animate dur="30s"><face refId="Joy"/></animate><complexion refId="redCheeks" dur="30s"/>
             </character>
             <character refId="Ben">
               <pickUp id="take" target="Book"/><walk target="25 0 1" alignTo="take" alignType="metBy"/>
             </character>
           </actions>"#,
        words = "This goes on for a good while, and then some more. ".repeat(6)
    )
}

#[test]
fn a_steady_frame_allocates_nothing() {
    // Alone, this thread does all the work. With a helper it also shares it out.
    for (extras, threads) in [(1, 1), (24, 2)] {
        let mut options = crate::commands::Cli::parse_from(["pml-player", "--headless", "--voices", "none"]).stage;

        options.threads = Some(threads);
        let scheduler = pml_runtime::Scheduler::new(options.encoder().unwrap(), Default::default());
        let mut client = pml_runtime::Client::connect(scheduler.hub());
        let mut player = Player::new(scheduler, None, Capture::new(&options, None, false).unwrap(), &options, false);
        for entry in Files::default().read_text("scene", &scene(extras)) {
            let diagnostics = client.submit(entry.reading, &entry.origin);
            assert!(diagnostics.is_empty(), "{diagnostics:?}");
        }
        player.schedule(0.0);
        let mut allocations_in = |frames: std::ops::Range<u32>| {
            let before = ALLOCATIONS.get();
            for frame in frames {
                player.animate(f64::from(frame) * 40.0, player.aspect);

                player.capture().unwrap();
            }
            ALLOCATIONS.get() - before
        };
        assert!(allocations_in(0..150) > 0);
        // rayon boxes the job of each helper, and its queue grows by a block now and then.
        assert!(allocations_in(150..300) <= (threads - 1) * 155);

        let state = |id: &str| player.stage.characters().find(|it| it.id() == id).unwrap();
        assert!(state("Ada").playing().any(|name| name == "wave") && state("Ben").playing().any(|name| name == "walk"));
        let book = player.frame.instances.iter().find(|it| &*it.id == "Book").unwrap();
        assert!(book.world_from_node[0].translation.x > 5.0 && !player.frame.subtitles.is_empty());
    }
}
