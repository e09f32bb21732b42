//! Times a frame on the device's own clock.

use wgpu::BufferUsages;

use crate::Gpu;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Timer {
    /// `None` on an adapter without timestamp queries.
    pub fn new(gpu: &Gpu) -> Option<Timer> {
        let descriptor = wgpu::QuerySetDescriptor { label: Some("timer"), ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Timer {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer("timer", 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readback: gpu.buffer("timer", 16, BufferUsages::COPY_DST | BufferUsages::MAP_READ),
        })
    }

    /// For the frame's first pass.
    pub fn start(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: None,
        }
    }

    /// Follows the frame's last pass. The stamp has a pass of its own, so that it comes after the samples are resolved.
    pub fn stop(&self, encoder: &mut wgpu::CommandEncoder) {
        let stop = wgpu::ComputePassTimestampWrites {
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(1),
            ..self.start()
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("timer"), timestamp_writes: Some(stop) });
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, 16);
    }

    /// Waits for the last frame.
    pub fn milliseconds(&self, gpu: &Gpu) -> Option<f64> {
        let [start, stop] = gpu.read(&self.readback, None, bytemuck::pod_read_unaligned::<[u64; 2]>).ok()?;
        let ticks = stop.checked_sub(start).filter(|&ticks| ticks > 0)?;
        Some(ticks as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
    }
}
