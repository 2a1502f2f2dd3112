//! The tables of built-in names.

pub(super) mod constants;
mod invocations;
mod math;
mod rays;
mod resources;
pub(super) mod variables;

use super::signature::Row;

pub(super) fn find_function(name: &str) -> Option<&'static [Row]> {
    math::find(name).or_else(|| resources::find(name)).or_else(|| invocations::find(name)).or_else(|| rays::find(name))
}

pub(super) fn find_variable(name: &str) -> &'static [variables::Variable] {
    variables::find(name).unwrap_or_default()
}

pub(super) fn find_constant(name: &str) -> Option<&'static constants::Constant> {
    constants::find(name)?.first()
}

pub(crate) fn is_limit_constant(name: &str) -> bool {
    let is_bound = name.starts_with("Max") || name.starts_with("Min");
    is_bound && find_constant(&["gl_", name].concat()).is_some_and(|constant| constant.ty.is_scalar())
}

/// The constants that are a limit, each without `gl_` and with its default.
pub(crate) fn limit_constants() -> impl Iterator<Item = (&'static str, i32)> {
    let names = constants::NAMES.split_whitespace().filter(|name| is_limit_constant(&name[3..]));
    names.filter_map(|name| Some((&name[3..], find_constant(name)?.components[0])))
}

pub(crate) fn function_names<'a>() -> impl Iterator<Item = &'a str> {
    [math::NAMES, resources::NAMES, invocations::NAMES, rays::NAMES].into_iter().flat_map(str::split_whitespace)
}

pub(crate) fn variable_names<'a>() -> impl Iterator<Item = &'a str> {
    [variables::NAMES, constants::NAMES, "gl_in gl_out gl_WorkGroupSize"].into_iter().flat_map(str::split_whitespace)
}
