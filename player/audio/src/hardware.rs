//! Finds a sound device, and opens it in whatever format of samples it takes.

use std::time::Duration;

use kira::backend::cpal::cpal;
use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait};

/// The highest sample that no integer format overflows with.
const FULL_SCALE: f32 = 1.0 - 1.0 / (1 << 23) as f32;

/// What a stream plays.
pub(crate) trait Source: Send + 'static {
    /// The next `length` samples, of which the device says that the first will be heard in `reported_ms`.
    fn mix(&mut self, length: usize, reported_ms: f64) -> &[f32];
}

/// The name and the format of the device that would play: the first whose name contains `name`, or the default one.
pub fn describe_device(name: Option<&str>) -> Result<String, String> {
    let _complaints = collect_complaints();
    let (device, config) = find(name)?;
    let (rate, channels, format) = (config.sample_rate(), config.channels(), config.sample_format());
    Ok(format!("{}, at {rate} Hz with {channels} channels of {format}", label(&device)))
}

/// ALSA prints several lines for each device that it cannot open. While this lasts, they are collected instead.
pub(crate) fn collect_complaints() -> Option<impl Sized> {
    #[cfg(target_os = "linux")]
    return alsa::Output::local_error_handler().ok();
    #[cfg(not(target_os = "linux"))]
    None::<()>
}

/// The first device whose name contains `name`, or the default one, with the configuration that it prefers.
pub(crate) fn find(name: Option<&str>) -> Result<(cpal::Device, cpal::SupportedStreamConfig), String> {
    let host = cpal::default_host();
    let device = match name {
        None => host.default_output_device().ok_or("the system has none")?,
        Some(name) => {
            let devices: Vec<_> = host.output_devices().map_err(|error| error.to_string())?.collect();
            let found = devices.iter().find(|device| label(device).to_lowercase().contains(&name.to_lowercase()));
            found.cloned().ok_or_else(|| match devices.iter().map(label).collect::<Vec<_>>().join(", ") {
                known if known.is_empty() => format!("none is called \"{name}\", and the system has none"),
                known => format!("none is called \"{name}\"; there are: {known}"),
            })?
        }
    };
    let config = device.default_output_config().map_err(|error| error.to_string())?;
    Ok((device, config))
}

fn label(device: &cpal::Device) -> String {
    // A device that has just been unplugged has no description.
    let name = device.description().map_or_else(|_| "a device without a name".into(), |it| it.name().to_owned());
    match device.id() {
        Ok(id) => format!("{name} [{id}]"),
        Err(_) => name,
    }
}

/// A stream that has yet to be started.
pub(crate) fn open<S: Source, E: FnMut(cpal::Error) + Send + 'static>(
    device: &cpal::Device,
    format: cpal::SampleFormat,
    config: cpal::StreamConfig,
    source: S,
    on_error: E,
    timeout: Duration,
) -> Result<cpal::Stream, String> {
    use cpal::SampleFormat::*;
    let open = match format {
        I8 => open_as::<i8, S, E>,
        I16 => open_as::<i16, S, E>,
        I24 => open_as::<cpal::I24, S, E>,
        I32 => open_as::<i32, S, E>,
        I64 => open_as::<i64, S, E>,
        U8 => open_as::<u8, S, E>,
        U16 => open_as::<u16, S, E>,
        U24 => open_as::<cpal::U24, S, E>,
        U32 => open_as::<u32, S, E>,
        U64 => open_as::<u64, S, E>,
        F32 => open_as::<f32, S, E>,
        F64 => open_as::<f64, S, E>,
        other => return Err(format!("it takes only samples of the format {other}")),
    };
    open(device, config, source, on_error, timeout).map_err(|error| error.to_string())
}

fn open_as<T: cpal::SizedSample + cpal::FromSample<f32>, S: Source, E: FnMut(cpal::Error) + Send + 'static>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    mut source: S,
    on_error: E,
    timeout: Duration,
) -> Result<cpal::Stream, cpal::Error> {
    let mut is_first = true;
    let on_data = move |out: &mut [T], info: &cpal::OutputCallbackInfo| {
        if std::mem::take(&mut is_first) {
            raise_priority();
        }
        let latency = info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        let mixed = source.mix(out.len(), latency.as_secs_f64() * 1000.0);
        out.iter_mut().zip(mixed).for_each(|(out, &sample)| *out = convert(sample));
    };
    device.build_output_stream(config, on_data, on_error, Some(timeout))
}

fn convert<T: cpal::FromSample<f32>>(sample: f32) -> T {
    T::from_sample_(sample.clamp(-1.0, FULL_SCALE))
}

/// Puts the calling thread ahead of drawing and voicing, as far as the user's limits allow. On Windows cpal does that,
/// and on macOS the system. It is not made real-time, since a device that never blocks would then hold a core.
fn raise_priority() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{getpriority_process, setpriority_process};
        /// That of PulseAudio and PipeWire.
        const NICENESS: i32 = -11;
        // On Linux each thread has a niceness of its own, and `None` means the caller's.
        if let Ok(present) = getpriority_process(None) {
            (NICENESS..present).find(|&niceness| setpriority_process(None, niceness).is_ok());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loudest_samples_do_not_wrap_round() {
        assert_eq!(
            [1.0, 2.0, -1.0].map(|it| convert::<cpal::I24>(it).inner()),
            [(1 << 23) - 1, (1 << 23) - 1, -1 << 23]
        );
        assert_eq!([1.0, 0.0, -2.0].map(convert::<u8>), [255, 128, 0]);
    }

    /// Reports the niceness of the thread that asks for sound.
    #[cfg(target_os = "linux")]
    struct Spy(crossbeam_channel::Sender<i32>);

    #[cfg(target_os = "linux")]
    impl Source for Spy {
        fn mix(&mut self, _: usize, _: f64) -> &[f32] {
            self.0.try_send(rustix::process::getpriority_process(None).unwrap()).ok();
            &[0.5]
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_device_is_fed_in_any_format_by_a_thread_that_goes_first() {
        use cpal::SampleFormat::*;
        use cpal::traits::StreamTrait;
        use rustix::process::{getpriority_process, setpriority_process};

        let own = getpriority_process(None).unwrap();
        let may_raise = std::thread::spawn(move || setpriority_process(None, own - 1).is_ok()).join().unwrap();
        // ALSA's own device that plays into nothing takes every format.
        let (device, usual) = find(Some("[alsa:null]")).unwrap();
        let patience = Duration::from_secs(120);
        for format in [I8, I16, I24, I32, U8, U16, U24, U32, F32, F64] {
            let (sender, asked) = crossbeam_channel::bounded(1);
            let stream = open(&device, format, usual.config(), Spy(sender), drop, patience).unwrap();
            stream.play().unwrap();
            let niceness = asked.recv_timeout(patience).unwrap();
            assert_eq!(niceness < own, may_raise && own > -11, "{format}");
        }
        assert_eq!(getpriority_process(None).unwrap(), own);
        let refusal = open(&device, DsdU8, usual.config(), Spy(crossbeam_channel::bounded(1).0), drop, patience);
        assert!(refusal.err().unwrap().contains("only samples of the format dsd"));
    }
}
