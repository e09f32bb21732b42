//! Lets lavapipe rasterise one part of a pass while it sets up the next.
//!
//! Left alone it sets up all of a pass's triangles on one thread, and only then wakes the rasterisers. Before it writes
//! a timestamp it hands them what it has, without waiting. Nobody reads these timestamps.

/// Fewer triangles than this are not worth waking the rasterisers for.
const TRIANGLES: u32 = 1200;
const MOST_IN_A_PASS: u32 = 32;

/// Counts the triangles of one pass, and writes a timestamp whenever there are enough.
#[derive(Clone)]
pub struct EarlyFlush {
    queries: Option<wgpu::QuerySet>,
    triangles: u32,
    written: u32,
}

impl EarlyFlush {
    pub(crate) const FEATURE: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;

    pub fn new(gpu: &crate::Gpu) -> EarlyFlush {
        let set = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: MOST_IN_A_PASS };
        let is_useful = gpu.shortcuts.cpu_geometry && gpu.device.features().contains(EarlyFlush::FEATURE);
        EarlyFlush { queries: is_useful.then(|| gpu.device.create_query_set(&set)), triangles: 0, written: 0 }
    }

    pub fn before_draw(&mut self, pass: &mut wgpu::RenderPass, triangles: u32) {
        let Some(queries) = &self.queries else { return };
        if self.triangles >= TRIANGLES && self.written < MOST_IN_A_PASS {
            pass.write_timestamp(queries, self.written);
            self.triangles = 0;
            self.written += 1;
        }
        self.triangles = self.triangles.saturating_add(triangles);
    }
}
