//! Reads accessors of any component type, dense or sparse, with every bound checked.

use gltf::json::{Accessor, Index, accessor::ComponentType, buffer::View, validation::Checked};

use super::{
    file::{File, item},
    limits,
};
use crate::LoadError;

/// What an accessor's components can be read as.
pub trait Number: Copy + Default {
    /// `None` for a value that is not of this kind.
    fn read(bytes: &[u8], component: ComponentType, normalized: bool) -> Option<Self>;
}

impl Number for f32 {
    #[inline]
    fn read(bytes: &[u8], component: ComponentType, normalized: bool) -> Option<Self> {
        let (value, one) = match component {
            ComponentType::F32 => return Some(f32::from_le_bytes(*bytes.first_chunk()?)).filter(|x| x.abs() < 1e15),
            ComponentType::I8 => (f32::from(*bytes.first()? as i8), 127.0),
            ComponentType::U8 => (f32::from(*bytes.first()?), 255.0),
            ComponentType::I16 => (f32::from(i16::from_le_bytes(*bytes.first_chunk()?)), 32_767.0),
            ComponentType::U16 => (f32::from(u16::from_le_bytes(*bytes.first_chunk()?)), 65_535.0),
            ComponentType::U32 => (u32::from_le_bytes(*bytes.first_chunk()?) as f32, u32::MAX as f32),
        };
        Some(if normalized { (value / one).max(-1.0) } else { value })
    }
}

impl Number for u32 {
    #[inline]
    fn read(bytes: &[u8], component: ComponentType, _: bool) -> Option<Self> {
        match component {
            ComponentType::U32 => Some(u32::from_le_bytes(*bytes.first_chunk()?)),
            ComponentType::U16 => Some(u16::from_le_bytes(*bytes.first_chunk()?).into()),
            ComponentType::U8 => Some((*bytes.first()?).into()),
            _ => f32::read(bytes, component, false).filter(|&x| x >= 0.0).map(|x| x as u32),
        }
    }
}

/// Where a run of elements lies, and its form.
struct Run {
    view: Index<View>,
    offset: u64,
    count: usize,
    component: ComponentType,
    width: usize,
    normalized: bool,
}

impl File<'_> {
    /// The number of components in each of the accessor's elements.
    pub fn width(&self, index: Index<Accessor>) -> Result<usize, LoadError> {
        match item(&self.root.accessors, index, "accessor")?.type_ {
            Checked::Valid(kind) => Ok(kind.multiplicity()),
            Checked::Invalid => Err(damaged(index, "its type is unknown")),
        }
    }

    /// All components, for an accessor whose elements must have `width` of them.
    pub fn numbers<T: Number>(&self, index: Index<Accessor>, width: usize) -> Result<Vec<T>, LoadError> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let actual = self.width(index)?;
        if actual != width {
            return Err(damaged(index, &format!("its elements have {actual} components where {width} are needed")));
        }
        let Checked::Valid(component) = &accessor.component_type else {
            return Err(damaged(index, "its component type is unknown"));
        };
        self.count_numbers(accessor.count.0 * width as u64)?;

        let (count, normalized) = (accessor.count.0 as usize, accessor.normalized);
        let run = |view, offset, count| Run { view, offset, count, component: component.0, width, normalized };
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.read(index, run(view, accessor.byte_offset.map_or(0, |offset| offset.0), count))?,
            None => vec![T::default(); count * width],
        };
        let Some(sparse) = &accessor.sparse else { return Ok(numbers) };
        let Checked::Valid(place_type) = &sparse.indices.component_type else {
            return Err(damaged(index, "the type of its sparse indices is unknown"));
        };
        if sparse.count.0 > accessor.count.0 {
            return Err(damaged(index, "it has more sparse values than elements"));
        }
        let changed = sparse.count.0 as usize;
        let places = run(sparse.indices.buffer_view, sparse.indices.byte_offset.0, changed);
        let places: Vec<u32> = self.read(index, Run { component: place_type.0, width: 1, ..places })?;
        let values: Vec<T> = self.read(index, run(sparse.values.buffer_view, sparse.values.byte_offset.0, changed))?;
        for (place, value) in places.into_iter().zip(values.chunks_exact(width)) {
            let element = numbers.chunks_exact_mut(width).nth(place as usize);
            element.ok_or_else(|| damaged(index, "a sparse index is past its end"))?.copy_from_slice(value);
        }
        Ok(numbers)
    }

    /// Bounds the work of a file that uses the same data again and again.
    pub(crate) fn count_numbers(&self, numbers: u64) -> Result<(), LoadError> {
        self.numbers_read.set(self.numbers_read.get() + numbers);
        limits::NUMBERS.check(self.numbers_read.get())
    }

    /// The accessor's elements, each of `N` components.
    pub fn elements<T: Number, const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[T; N]>, LoadError> {
        Ok(self.numbers(index, N)?.as_chunks().0.to_vec())
    }

    fn read<T: Number>(&self, accessor: Index<Accessor>, run: Run) -> Result<Vec<T>, LoadError> {
        if run.count == 0 {
            return Ok(Vec::new());
        }
        let (view, stride) = self.view(run.view)?;
        let size = run.component.size();
        let stride = stride.unwrap_or(size * run.width);
        if stride < size * run.width {
            return Err(damaged(accessor, "its elements are longer than the stride of its buffer view"));
        }
        let length = ((run.count - 1) as u64).saturating_mul(stride as u64).saturating_add((size * run.width) as u64);
        let data = super::file::slice(view, run.offset, length)
            .ok_or_else(|| damaged(accessor, "it reaches past the end of its buffer view"))?;
        // Each kind of component gets a loop of its own, which is several times as fast.
        let numbers = match run.component {
            ComponentType::F32 => run.numbers(data, stride, ComponentType::F32),
            ComponentType::I16 => run.numbers(data, stride, ComponentType::I16),
            ComponentType::I8 => run.numbers(data, stride, ComponentType::I8),
            other => run.numbers(data, stride, other),
        };
        numbers.ok_or_else(|| damaged(accessor, "it holds a number that is out of range"))
    }
}

impl Run {
    #[inline(always)]
    fn numbers<T: Number>(&self, data: &[u8], stride: usize, component: ComponentType) -> Option<Vec<T>> {
        let mut numbers = vec![T::default(); self.count * self.width];
        for (numbers, element) in numbers.chunks_exact_mut(self.width).zip(data.chunks(stride)) {
            for (number, bytes) in numbers.iter_mut().zip(element.chunks_exact(component.size())) {
                *number = T::read(bytes, component, self.normalized)?;
            }
        }
        Some(numbers)
    }
}

fn damaged(index: Index<Accessor>, reason: &str) -> LoadError {
    LoadError::invalid(format!("accessor {index}"), reason)
}
