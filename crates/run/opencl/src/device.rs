//! Finding a device, and opening it.

use std::sync::{Arc, Mutex, PoisonError};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};

use crate::{Error, Result};

/// The environment variable that chooses a device by part of its name.
const CHOICE: &str = "SCORIA_ADAPTER";

/// What a device says about itself.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub name: String,
    pub driver: String,
    pub is_cpu: bool,
    /// Of OpenCL: major, then minor.
    pub version: (u32, u32),
    pub extensions: Vec<String>,
    pub workgroup_size: [u32; 3],
    pub workgroup_invocations: u32,
    pub shared_memory: u64,
    pub buffer_size: u64,
    handle: opencl3::device::Device,
}

impl Adapter {
    /// The devices of every driver, with CPUs last. There is at least one.
    pub fn all() -> Result<Vec<Self>> {
        // Some drivers fail if two threads start them at once.
        static STARTING: Mutex<()> = Mutex::new(());
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        let platforms = match opencl3::platform::get_platforms() {
            Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED | CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
            other => other?,
        };
        // A driver whose hardware is absent fails here, and must not hide the others.
        let devices =
            platforms.iter().flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
        let mut all = devices.map(|id| Self::describe(opencl3::device::Device::new(id))).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|adapter| adapter.is_cpu);
        match (all.is_empty(), platforms.is_empty()) {
            (true, true) => Err(Error::NoDevice("no OpenCL driver is installed".to_owned())),
            (true, false) => Err(Error::NoDevice("OpenCL lists no device".to_owned())),
            (false, _) => Ok(all),
        }
    }

    fn describe(handle: opencl3::device::Device) -> Result<Self> {
        let (version, sides) = (handle.version()?, handle.max_work_item_sizes()?);
        // As in `OpenCL 1.2 words of the vendor's`.
        let mut numbers = version.split([' ', '.']).skip(1).map(|number| number.parse().unwrap_or(0));
        let narrow = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        Ok(Self {
            name: handle.name()?.trim().to_owned(),
            driver: handle.driver_version()?,
            is_cpu: handle.dev_type()? & CL_DEVICE_TYPE_CPU != 0,
            version: (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)),
            extensions: handle.extensions()?.split_whitespace().map(str::to_owned).collect(),
            workgroup_size: std::array::from_fn(|axis| sides.get(axis).copied().map_or(1, narrow)),
            workgroup_invocations: narrow(handle.max_work_group_size()?),
            shared_memory: handle.local_mem_size()?,
            buffer_size: handle.max_mem_alloc_size()?,
            handle,
        })
    }

    /// Why it cannot be used, if it cannot.
    pub fn shortcoming(&self) -> Option<&'static str> {
        let needs = [
            (self.version >= (1, 2), "it is older than OpenCL 1.2"),
            (self.handle.compiler_available().unwrap_or(false), "it has no compiler"),
            (self.handle.endian_little().unwrap_or(false), "it is not little-endian"),
        ];
        needs.into_iter().find(|(is_met, _)| !is_met).map(|(_, reason)| reason)
    }

    pub(crate) fn handle(&self) -> &opencl3::device::Device {
        &self.handle
    }
}

/// An open device, whose commands take effect in order. Clones share it.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) queue: CommandQueue,
    pub(crate) context: Context,
    adapter: Adapter,
}

impl Device {
    /// Opens the first adapter that can be used, of those whose names hold the value of `SCORIA_ADAPTER`.
    pub fn new() -> Result<Self> {
        let (all, wanted) = (Adapter::all()?, std::env::var(CHOICE).unwrap_or_default());
        let named = all.iter().filter(|adapter| adapter.name.to_lowercase().contains(&wanted.to_lowercase()));
        let Some(adapter) = named.min_by_key(|adapter| adapter.shortcoming().is_some()).cloned() else {
            let names = all.into_iter().map(|adapter| adapter.name).collect::<Vec<_>>().join(", ");
            return Err(Error::NoDevice(format!("{CHOICE} asks for `{wanted}`, but OpenCL's devices are: {names}")));
        };
        if let Some(reason) = adapter.shortcoming() {
            return Err(Error::NoDevice(format!("{} cannot be used: {reason}", adapter.name)));
        }
        let context = Context::from_device(&adapter.handle)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        Ok(Self(Arc::new(Shared { queue, context, adapter })))
    }

    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }
}
