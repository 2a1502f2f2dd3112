//! Choosing a device, and what all kinds of device have in common.

mod cpu;
mod opencl;
mod vulkan;

use std::any::{Any, TypeId};
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::launch::Source;
use crate::lower::{STATUS_WORDS, Variant};
use crate::program::Program;
use crate::{Error, Result};

/// The environment variable that lists the kinds for [`Device::best`].
const CHOICE: &str = "SCORIA_DEVICE";

/// Of one invocation's variables. It is what a GPU has room for; drivers state no limit, and some crash past theirs.
const MOST_PRIVATE_BYTES: u64 = 512 << 10;

/// A way to run kernels. It parses from, and displays as, the name that each variant gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// `vulkan`: a driver for Vulkan 1.3.
    Vulkan,
    /// `opencl`: a driver for OpenCL 1.2 or later.
    OpenCl,
    /// `cpu`: Scoria's own executor, on every core. It needs no driver.
    Cpu,
    /// `checked-cpu`: the same on one core, where a data race or a barrier that some invocations miss is an error.
    CheckedCpu,
}

const NAMES: [(DeviceKind, &str); 4] = [
    (DeviceKind::Vulkan, "vulkan"),
    (DeviceKind::OpenCl, "opencl"),
    (DeviceKind::Cpu, "cpu"),
    (DeviceKind::CheckedCpu, "checked-cpu"),
];

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1)
    }
}

impl FromStr for DeviceKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.trim();
        let row = NAMES.iter().find(|row| row.1.eq_ignore_ascii_case(name));
        let known = || NAMES.map(|row| row.1).join(", ");
        row.map(|row| row.0).ok_or_else(|| error!(NoDevice, "`{name}` is not a kind of device: those are {}", known()))
    }
}

/// What a launch must fit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// Of one dispatch. A launch may take several.
    pub(crate) workgroup_count: [u32; 3],
    workgroup_size: [u32; 3],
    workgroup_invocations: u32,
    shared_bytes: u64,
    buffer_bytes: u64,
}

trait Backend: Send + Sync {
    fn name(&self) -> &str;

    fn limits(&self) -> Limits;

    /// Gives zeros. The size is a positive multiple of four.
    fn allocate(&self, size: usize) -> Result<Box<dyn Memory>>;

    fn compile(&self, program: &Program) -> Result<Box<dyn Executable>>;
}

/// Bytes on a device. Each transfer is of a prefix that is not empty, and has finished when it returns.
pub(crate) trait Memory: Any + Send + Sync {
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    fn read(&self, bytes: &mut [u8]) -> Result<()>;
}

pub(crate) trait Executable: Send + Sync {
    /// Waits for the dispatch, and gives its status.
    fn run(&self, program: &Program, dispatch: &Dispatch<'_>) -> Result<[u32; STATUS_WORDS]>;
}

pub(crate) struct Dispatch<'a> {
    /// Each binding that the program uses, apart from its status.
    pub(crate) buffers: &'a [(u32, &'a dyn Memory)],
    pub(crate) pushed: &'a [u8],
    pub(crate) groups: [u32; 3],
}

impl Dispatch<'_> {
    /// Its buffers, as the type that the device gave them.
    fn buffers<T: Memory>(&self) -> impl Iterator<Item = (u32, &T)> {
        let own = |memory| <dyn Any>::downcast_ref(memory).expect("a launch checks whose buffers it has");
        self.buffers.iter().map(move |&(binding, memory)| (binding, own(memory as &dyn Any)))
    }
}

pub(crate) struct Compiled {
    pub(crate) program: Program,
    pub(crate) executable: Box<dyn Executable>,
}

/// Where kernels run. It keeps each kernel that it has compiled. Clones share it, and any thread may use it.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    kind: DeviceKind,
    backend: Box<dyn Backend>,
    limits: Limits,
    passed_over: Vec<Error>,
    kernels: Mutex<FxHashMap<(TypeId, Variant), Arc<Compiled>>>,
}

impl Device {
    /// Opens Vulkan, else OpenCL, else the CPU.
    ///
    /// The environment variable `SCORIA_DEVICE` replaces that list, as in `opencl,cpu`. If nothing on its list can be
    /// opened, this says why on standard error and opens the CPU.
    pub fn best() -> Self {
        let choice = std::env::var(CHOICE).ok().filter(|choice| !choice.trim().is_empty());
        let kinds = choice.as_deref().unwrap_or("vulkan,opencl,cpu").split(',').map(str::parse);
        Self::first(kinds).unwrap_or_else(|reasons| {
            eprintln!("warning: using the CPU, since nothing in {CHOICE} can be opened: {}", joined(&reasons));
            Self::with(DeviceKind::Cpu, Box::new(cpu::Cpu { is_checked: false }), reasons)
        })
    }

    /// Opens a device of this kind. Among several, it is the fastest sort, or the first whose name has the value of the
    /// environment variable `SCORIA_ADAPTER` in it.
    pub fn new(kind: DeviceKind) -> Result<Self> {
        Self::first_of(&[kind])
    }

    /// Opens the first of these kinds that can be opened.
    pub fn first_of(kinds: &[DeviceKind]) -> Result<Self> {
        ensure!(!kinds.is_empty(), NoDevice, "no kind of device was asked for");
        Self::first(kinds.iter().copied().map(Ok)).map_err(|reasons| error!(NoDevice, "{}", joined(&reasons)))
    }

    fn first(kinds: impl Iterator<Item = Result<DeviceKind>>) -> Result<Self, Vec<Error>> {
        let mut passed_over = Vec::new();
        for kind in kinds {
            match kind.and_then(|kind| Ok((kind, open(kind).map_err(|error| error.about(kind))?))) {
                Ok((kind, backend)) => return Ok(Self::with(kind, backend, passed_over)),
                Err(reason) => passed_over.push(reason),
            }
        }
        Err(passed_over)
    }

    fn with(kind: DeviceKind, backend: Box<dyn Backend>, passed_over: Vec<Error>) -> Self {
        Self(Arc::new(Shared { kind, limits: backend.limits(), backend, passed_over, kernels: Mutex::default() }))
    }

    /// What kind it is.
    pub fn kind(&self) -> DeviceKind {
        self.0.kind
    }

    /// Its name, as in `NVIDIA GeForce RTX 4070`.
    pub fn name(&self) -> &str {
        self.0.backend.name()
    }

    /// Why each kind that was tried before this one was not opened.
    pub fn passed_over(&self) -> &[Error] {
        &self.0.passed_over
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Has room for at least one element, since no driver binds an empty buffer.
    pub(crate) fn allocate(&self, count: usize, element_size: usize) -> Result<Box<dyn Memory>> {
        let size = (count.max(1) as u128 * element_size.max(1) as u128).next_multiple_of(4);
        let most = self.limits().buffer_bytes.min(u32::MAX.into()).min(isize::MAX as u64);
        ensure!(size <= most.into(), Unsupported, "a buffer of {size} bytes is past the device's limit of {most}");
        self.0.backend.allocate(size as usize)
    }

    pub(crate) fn copy_of(&self, bytes: &[u8], element_size: usize) -> Result<Box<dyn Memory>> {
        let mut memory = self.allocate(bytes.len() / element_size.max(1), element_size)?;
        if !bytes.is_empty() {
            memory.write(bytes)?;
        }
        Ok(memory)
    }

    /// A kernel's code, and how long it took to compile if it was not at hand.
    pub(crate) fn compiled(&self, source: Source, variant: Variant) -> Result<(Arc<Compiled>, Duration)> {
        let key = (source.id, variant);
        if let Some(known) = lock(&self.0.kernels).get(&key) {
            return Ok((Arc::clone(known), Duration::ZERO));
        }
        let (start, limits, sides) = (Instant::now(), self.limits(), key.1.workgroup);
        let (size, count) = (limits.workgroup_size, limits.workgroup_invocations);
        let fits = (0..3).all(|axis| sides[axis] <= size[axis])
            && sides.map(u128::from).iter().product::<u128>() <= count.into();
        ensure!(
            fits,
            Unsupported,
            "a workgroup of {sides:?} is past the device's limits of {size:?} and {count} in all"
        );
        let program = Program::new(source.name, source.definition, &key.1)?;
        let (shared, most) = (program.shared_bytes, limits.shared_bytes);
        ensure!(shared <= most, Unsupported, "{shared} bytes of shared memory are past the device's limit of {most}");
        let (private, most) = (scoria_opt::lowering::private_bytes(&program.module), MOST_PRIVATE_BYTES);
        ensure!(private <= most, Unsupported, "{private} bytes of private memory are past the limit of {most}");
        let compiled = Arc::new(Compiled { executable: self.0.backend.compile(&program)?, program });
        Ok((Arc::clone(lock(&self.0.kernels).entry(key).or_insert(compiled)), start.elapsed()))
    }
}

fn open(kind: DeviceKind) -> Result<Box<dyn Backend>> {
    Ok(match kind {
        DeviceKind::Vulkan => Box::new(vulkan::Vulkan::open()?),
        DeviceKind::OpenCl => Box::new(opencl::OpenCl::open()?),
        DeviceKind::Cpu | DeviceKind::CheckedCpu => Box::new(cpu::Cpu { is_checked: kind == DeviceKind::CheckedCpu }),
    })
}

fn joined(reasons: &[Error]) -> String {
    reasons.iter().map(Error::to_string).collect::<Vec<_>>().join("; ")
}

/// Nothing here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Its name and its kind.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.kind())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Device");
        fields
            .field("name", &self.name())
            .field("kind", &self.kind())
            .field("passed_over", &self.passed_over())
            .finish()
    }
}
