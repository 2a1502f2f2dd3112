//! `scoria run --device opencl`: the same launch and data as for the executor, as OpenCL C.

use scoria::{Diagnostic, Error, Location, Severity};
use scoria_cpu::{Outputs, Report, Resources};
use scoria_interface::Stage;
use scoria_opencl::{Device, Guarded};

use super::stages::Launch;
use super::{Args, Ran};
use crate::commands::input::Reflected;
use crate::commands::report::plain_error;

pub(super) fn run(args: &Args, input: &Reflected, launch: &Launch<'_>) -> Result<Ran, Error> {
    let entry = launch.shader.entry;
    if entry.stage != Stage::Compute {
        return Err(plain_error("--device opencl runs only compute shaders"));
    }
    let module = scoria_spirv_reader::read(input.module.words()).map_err(|error| plain_error(error.to_string()))?;
    let translation = Guarded::new(module, Some(&entry.name)).map_err(refusal)?;
    let mut bound = args.resources.bind(launch.shader, launch.extent, Resources::address_of).map_err(plain_error)?;
    let outcome = Device::new().and_then(|device| translation.dispatch(&device, launch.groups, &mut bound.resources));
    let written = outcome.map_err(|error| plain_error(error.to_string()))?.into_iter().collect();
    Ok((bound, Report { written, ..Report::default() }, Outputs::default()))
}

fn refusal(error: scoria_text::Error) -> Error {
    let mut diagnostic = Diagnostic::new(Severity::Error, error.message);
    diagnostic.location = error.place.map(|(file, line)| Location::new(&file, line, 0));
    diagnostic.into()
}
