//! Runs OpenCL C on a driver, with the executor's resources.

use scoria_opencl::{Accesses, Device, Error};

use crate::compare::{Trial, load};
use crate::routes::Reach;

/// Says how the translation differs from the reference, or else how far it got.
pub(crate) fn check(
    device: &Device,
    module: &scoria::Module,
    accesses: Accesses,
    trial: &Trial,
) -> Result<Reach, String> {
    let translation = match scoria_opencl::translate(load(module.words())?, None, accesses) {
        Ok(translation) => translation,
        Err(error) => return Ok(Reach::Refused(error.message)),
    };
    let mut resources = trial.inputs().clone();
    // SAFETY: on these inputs, the checked executor has found the reference to stay within its resources.
    match unsafe { device.dispatch(&translation, [1; 3], &mut resources) } {
        Ok(()) => trial.check_resources(&resources).map(|()| Reach::Ran),
        Err(Error::Unsupported(what)) => Ok(Reach::Beyond(what)),
        Err(error) => Err(error.to_string()),
    }
}
