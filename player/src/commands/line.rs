//! The commands and their arguments. Their names are a contract with users' scripts.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::cli::{EncodingOptions, NetworkOptions, StageOptions};

/// A player and scheduler daemon for virtual humans, driven by PML.
///
/// Without a command it opens the window, plays the demo, and listens on 127.0.0.1:4848.
#[derive(Parser)]
#[command(name = "pml-player", version, args_conflicts_with_subcommands = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Write standard error as text, or as one JSON object a line
    #[arg(long, global = true, value_name = "text|json", default_value = "text")]
    #[arg(hide_possible_values = true, ignore_case = true, display_order = 900)]
    pub log: LogFormat,
    #[command(flatten)]
    pub stage: StageOptions,
    #[command(flatten)]
    pub network: NetworkOptions,
}

/// How standard error is written.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Have a character speak a text or a recording, with automatic gestures
    Say(super::say::Options),
    /// Run the files' documents in order, and print the player's messages
    Play {
        /// PML, BML and AffectML files, or one journal; - is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        stage: StageOptions,
    },
    /// Present a page of Markdown: its images are slides, and its text is spoken
    Present(super::present::Options),
    /// Load the files, then take documents from TCP, WebSocket or standard input
    Serve {
        /// Start-up files, whose documents belong to every client
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Take documents from standard input and reply on standard output; ends with the input
        #[arg(long)]
        stdio: bool,
        /// End when standard input does, so that the player never outlives the program that has started it
        #[arg(long, conflicts_with = "stdio")]
        end_with_stdin: bool,
        /// Keep every document and reply with its time, for `play` to replay
        #[arg(long, value_name = "FILE")]
        journal: Option<PathBuf>,
        #[command(flatten)]
        stage: StageOptions,
        #[command(flatten)]
        network: NetworkOptions,
    },
    /// Let a language model direct the stage, as a Model Context Protocol server on standard input and output
    #[command(mut_arg("listen", |it| it.help("HOST:PORT for other clients and the web page [default: none]")))]
    Mcp {
        /// Start-up files
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        stage: StageOptions,
        #[command(flatten)]
        network: NetworkOptions,
    },
    /// Print each actions document enriched, with its schedule
    Encode {
        /// PML and BML files; - is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Write each speech to a WAV file in this folder, and name that file in the output
        #[arg(long, value_name = "FOLDER")]
        audio_dir: Option<PathBuf>,
        #[command(flatten)]
        encoding: EncodingOptions,
    },
    /// Report every error and warning in the files; play nothing
    Check {
        /// PML files, in the order in which they would be played; also BML, AffectML, display rules, models, clips, gesticons, lessons, journals and the files of stories. A folder stands for the .xml files in and below it
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        encoding: EncodingOptions,
    },
    /// Say what works in an avatar, what does not, and how to mend it
    Inspect(super::inspect::Options),
    /// List the gestures, faces and postures, or draw some
    Gesticon(super::gesticon::Options),
    /// Run AffectML without a stage, and print each character's emotions and mood every 500 ms
    Affect(super::affect::Options),
    /// Let planning characters act out an episode, and print what they do
    Story(super::story::Options),
    /// List the voices, or download natural ones
    Voices(super::voices::Options),
    /// Say what the player finds on this machine, and how to mend what is missing
    Doctor(super::doctor::Options),
    /// Measure frame times with speaking, gesturing characters
    Bench(super::bench::Options),
    /// Print the script with which a shell completes these commands
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}
