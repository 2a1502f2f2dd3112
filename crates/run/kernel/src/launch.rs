//! One launch: checking it, finding its code, and moving its arguments there and back.

use std::any::TypeId;
use std::fmt;
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use crate::argument::{Argument, Contents, Given, Shape, View};
use crate::devices::{Compiled, Dispatch, Memory};
use crate::lower::{MOST_PUSHED_WORDS, Variant};
use crate::tree::{Definition, Kernel, Parameter, ParameterKind};
use crate::ty::Ty;
use crate::{Device, Result};

/// A range or a workgroup's size: an integer, or an array of one, two or three. Only this crate implements it.
pub trait Extent {
    #[doc(hidden)]
    fn sides(self) -> Sides;
}

#[derive(Clone, Copy, Debug)]
pub struct Sides {
    /// Those past the rank are one.
    sides: [i128; 3],
    rank: usize,
}

macro_rules! extents {
    ($($integer:ty),*) => {$(
        impl Extent for $integer {
            fn sides(self) -> Sides {
                [self].sides()
            }
        }

        extents!(@arrays $integer: 1 2 3);
    )*};
    (@arrays $integer:ty: $($rank:literal)*) => {$(
        impl Extent for [$integer; $rank] {
            fn sides(self) -> Sides {
                Sides { sides: std::array::from_fn(|axis| self.get(axis).map_or(1, |&side| side as i128)), rank: $rank }
            }
        }
    )*};
}

extents!(usize, u32, u64, i32);

impl Sides {
    fn narrow(self, what: &str) -> Result<[u32; 3]> {
        let sides = &self.sides[..self.rank];
        ensure!(sides.iter().all(|&side| side >= 0), Argument, "the {what} {sides:?} is negative");
        let fits = sides.iter().all(|&side| side <= u32::MAX.into());
        ensure!(fits, Unsupported, "the {what} {sides:?} does not fit a kernel's `usize` of 32 bits");
        Ok(self.sides.map(|side| side as u32))
    }
}

pub(crate) fn workgroup_for(declared: Option<Sides>, rank: usize) -> Result<[u32; 3]> {
    let sides = declared.map_or(Ok([[64, 1, 1], [8, 8, 1], [4, 4, 4]][rank - 1]), |it| it.narrow("workgroup"))?;
    ensure!(!sides.contains(&0), Argument, "the workgroup {sides:?} is empty");
    Ok(sides)
}

/// Where the time of a launch went, by the host's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// Compiling the kernel for the device. It is zero once that has been done.
    pub compile: Duration,
    /// Copying arguments to the device and back.
    pub transfer: Duration,
    /// From handing the work to the device until it had finished.
    pub run: Duration,
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1?} to compile, {:.1?} to transfer, {:.1?} to run", self.compile, self.transfer, self.run)
    }
}

/// A kernel without its type.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) definition: fn() -> Definition,
}

pub fn launch<K: Kernel>(device: &Device, range: impl Extent, arguments: &mut [Argument<'_>]) -> Result<Timings> {
    let source = Source { id: TypeId::of::<K>(), name: K::NAME, definition: K::definition };
    run(device, source, K::workgroup(), range.sides(), arguments)
        .map_err(|error| error.about(format_args!("`{}`", K::NAME)))
}

fn run(
    device: &Device,
    source: Source,
    workgroup: Option<Sides>,
    range: Sides,
    arguments: &mut [Argument<'_>],
) -> Result<Timings> {
    let (rank, workgroup, range) = (range.rank, workgroup_for(workgroup, range.rank)?, range.narrow("range")?);
    let groups: [u32; 3] = std::array::from_fn(|axis| range[axis].div_ceil(workgroup[axis]));
    let fits = (0..3).all(|axis| u64::from(groups[axis]) * u64::from(workgroup[axis]) <= 1 << 32);
    ensure!(fits, Unsupported, "the range {range:?}, in whole workgroups, does not fit a kernel's `usize` of 32 bits");
    let variant = Variant {
        workgroup,
        rank,
        is_padded: (0..3).any(|axis| !range[axis].is_multiple_of(workgroup[axis])),
        is_split: (0..3).any(|axis| groups[axis] > device.limits().workgroup_count[axis]),
        shared_lengths: Argument::shared_lengths(arguments),
    };
    let (compiled, compile) = device.compiled(source, variant)?;

    let mut words: Words = range.into_iter().chain([0; 3]).collect();
    for (parameter, Argument(given)) in compiled.program.parameters.iter().zip(&*arguments) {
        add_words(device, parameter, given, &mut words)
            .map_err(|error| error.about(format_args!("`{}`", parameter.name)))?;
    }
    if groups.contains(&0) {
        return Ok(Timings { compile, ..Timings::default() });
    }
    let start = Instant::now();
    let copies = upload(device, &compiled, arguments)?;
    let (uploaded, buffers) = (Instant::now(), buffers_of(&compiled, arguments, &copies));
    dispatch(device, &compiled, &buffers, &mut words, groups)?;
    let ran = Instant::now();
    drop(buffers);
    download(arguments, &copies)?;
    let transfer = if copies.iter().any(Option::is_some) { uploaded - start + ran.elapsed() } else { Duration::ZERO };
    Ok(Timings { compile, transfer, run: ran - uploaded })
}

type Words = SmallVec<[u32; MOST_PUSHED_WORDS]>;

/// For each argument that is memory, its copy on the device, if it needs one.
type Copies = SmallVec<[Option<Box<dyn Memory>>; 8]>;

/// Checks an argument, and adds its scalars or its lengths.
fn add_words(device: &Device, parameter: &Parameter, given: &Given<'_>, words: &mut Words) -> Result<()> {
    match (given, &parameter.kind) {
        (Given::Value(scalars), _) => words.extend_from_slice(scalars.words()?),
        (Given::Memory { contents, shape, view }, ParameterKind::Memory { ty, rank, .. }) => {
            if let Contents::OnDevice(owner, ..) = contents {
                ensure!(owner.is(device), Argument, "the buffer was made by another `Device`");
            }
            for length in lengths(ty, *rank, contents, shape, *view)? {
                let length = u32::try_from(length);
                words.push(
                    length.map_err(|_| error!(Unsupported, "its length does not fit a kernel's `usize` of 32 bits"))?,
                );
            }
        }
        _ => {}
    }
    Ok(())
}

/// The `rank` lengths with which a parameter of the type `ty` sees an argument.
fn lengths(ty: &Ty, rank: usize, contents: &Contents<'_>, shape: &[usize], view: View) -> Result<Shape> {
    let mut seen = Shape::from_slice(shape);
    match view {
        View::Flat => seen = Shape::from_elem(shape.iter().product(), 1),
        View::Shaped => ensure!(shape.len() == rank, Argument, "it needs {rank} axes, but has the shape {shape:?}"),
        View::Rows => {
            let columns = ty.part(0).count().unwrap_or(0);
            ensure!(seen.pop() == Some(columns), Argument, "it needs {columns} columns, but has the shape {shape:?}");
        }
    }
    if rank > 0 {
        return Ok(seen);
    }
    let (given, wanted) = (contents.size() as u64, ty.size());
    if given != wanted {
        let needed = (seen[0] as u64 * wanted).checked_div(given).unwrap_or(ty.count().unwrap_or(1) as u64);
        return Err(error!(Argument, "it needs a length of {needed}, but has the shape {shape:?}"));
    }
    Ok(Shape::new())
}

impl Contents<'_> {
    fn size(&self) -> usize {
        match self {
            Self::OnDevice(_, _, size) => *size,
            _ => self.on_host().map_or(0, <[u8]>::len),
        }
    }

    fn on_host(&self) -> Option<&[u8]> {
        match self {
            Self::Read(bytes) => Some(bytes),
            Self::Written(bytes) => Some(bytes),
            Self::Gathered(bytes, _) => Some(bytes),
            Self::OnDevice(..) => None,
        }
    }
}

fn contents<'a, 'b>(arguments: &'a [Argument<'b>]) -> impl Iterator<Item = &'a Contents<'b>> {
    arguments.iter().filter_map(|it| if let Given::Memory { contents, .. } = &it.0 { Some(contents) } else { None })
}

fn upload(device: &Device, Compiled { program, .. }: &Compiled, arguments: &[Argument<'_>]) -> Result<Copies> {
    let types = program.parameters.iter().filter_map(|parameter| match &parameter.kind {
        ParameterKind::Memory { ty, .. } => Some((parameter.name, ty)),
        _ => None,
    });
    let mut copies = Copies::new();
    for (binding, (contents, (name, ty))) in (0..).zip(contents(arguments).zip(types)) {
        let bytes = contents.on_host().filter(|_| program.bindings.contains(&binding));
        let copy = bytes.map(|bytes| device.copy_of(bytes, ty.size() as usize)).transpose();
        copies.push(copy.map_err(|error| error.about(format_args!("`{name}`")))?);
    }
    Ok(copies)
}

type Buffers<'a> = SmallVec<[(u32, &'a dyn Memory); 8]>;

fn buffers_of<'a>(compiled: &Compiled, arguments: &'a [Argument<'_>], copies: &'a Copies) -> Buffers<'a> {
    let memory = |(contents, copy): (&'a Contents<'_>, &'a Option<Box<dyn Memory>>)| match contents {
        Contents::OnDevice(_, memory, _) => Some(*memory),
        _ => copy.as_deref(),
    };
    let numbered = (0..).zip(contents(arguments).zip(copies).map(memory));
    let used = numbered.filter(|(binding, _)| compiled.program.bindings.contains(binding));
    used.filter_map(|(binding, memory)| Some((binding, memory?))).collect()
}

/// Covers the range with as many dispatches as the device needs.
fn dispatch(
    device: &Device,
    compiled: &Compiled,
    buffers: &Buffers<'_>,
    words: &mut Words,
    all: [u32; 3],
) -> Result<()> {
    let (Compiled { program, executable }, most) = (compiled, device.limits().workgroup_count);
    let starts = |axis: usize| (0..all[axis]).step_by(most[axis] as usize);
    for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
        words[3..6].copy_from_slice(&first);
        let (is_pushed, binding) = (words.len() <= MOST_PUSHED_WORDS, program.status_binding + 1);
        let is_used = !is_pushed && program.bindings.contains(&binding);
        let spilled = is_used.then(|| device.copy_of(bytemuck::cast_slice(words), 4)).transpose()?;
        let buffers: Buffers<'_> = buffers.iter().copied().chain(spilled.as_deref().map(|it| (binding, it))).collect();
        let groups = std::array::from_fn(|axis| most[axis].min(all[axis] - first[axis]));
        let pushed = if is_pushed { bytemuck::cast_slice(words) } else { &[][..] };
        program.outcome(executable.run(program, &Dispatch { buffers: &buffers, pushed, groups })?)?;
    }
    Ok(())
}

fn download(arguments: &mut [Argument<'_>], copies: &Copies) -> Result<()> {
    let all = arguments
        .iter_mut()
        .filter_map(|it| if let Given::Memory { contents, .. } = &mut it.0 { Some(contents) } else { None });
    for (contents, copy) in all.zip(copies).filter(|(contents, _)| contents.size() > 0) {
        match (contents, copy) {
            (Contents::Written(bytes), Some(copy)) => copy.read(bytes)?,
            (Contents::Gathered(bytes, scatter), Some(copy)) => copy.read(bytes).map(|()| scatter(bytes))?,
            _ => {}
        }
    }
    Ok(())
}
