//! A [`PipelineLayout`] as a TOML file. Users keep these files, so whatever one release reads, all later ones must.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use crate::{Binding, DescriptorType, Device, Limit, PipelineLayout, PushConstantRange, Stages};

const VERSION: u32 = 1;

/// What is wrong with a layout file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutFileError {
    pub message: String,
    /// The bytes of the text that are wrong.
    pub range: Range<usize>,
}

impl LayoutFileError {
    fn at<T>(place: &Spanned<T>, message: impl Into<String>) -> Self {
        Self { message: message.into(), range: place.span() }
    }
}

impl fmt::Display for LayoutFileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for LayoutFileError {}

type Result<T> = std::result::Result<T, LayoutFileError>;

/// Read before the rest, whose keys a later version may change.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    binding: Vec<BindingTable>,
    #[serde(default)]
    push_constants: Vec<RangeTable>,
    #[serde(default)]
    device: DeviceTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BindingTable {
    set: u32,
    binding: Spanned<u32>,
    #[serde(rename = "type")]
    ty: Spanned<String>,
    count: Option<u32>,
    stages: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RangeTable {
    #[serde(default)]
    offset: u32,
    size: u32,
    stages: Vec<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DeviceTable {
    features: Option<Vec<String>>,
    extensions: Option<Vec<String>>,
    #[serde(default)]
    limits: BTreeMap<Spanned<String>, Spanned<toml::Value>>,
}

impl PipelineLayout {
    pub fn from_toml(text: &str) -> Result<Self> {
        let syntax = |error: toml::de::Error| LayoutFileError {
            message: error.message().trim_end().replace('\n', "; "),
            range: error.span().unwrap_or_default(),
        };
        if let Header { version: Some(version) } = toml::from_str(text).map_err(syntax)?
            && *version.as_ref() != VERSION
        {
            let message = format!("this Scoria reads layout files of version {VERSION}, not {}", version.as_ref());
            return Err(LayoutFileError::at(&version, message));
        }
        let file: File = toml::from_str(text).map_err(syntax)?;

        let mut layout = Self { device: device(file.device)?, ..Self::default() };
        let mut places = BTreeMap::new();
        for table in file.binding {
            let (set, binding) = (table.set, *table.binding.as_ref());
            if let Some(earlier) = places.insert((set, binding), table.binding.span().start) {
                let line = text[..earlier].lines().count();
                let message = format!("set {set}, binding {binding} is given twice: first at line {line}");
                return Err(LayoutFileError::at(&table.binding, message));
            }
            let ty = named(&table.ty, "descriptor type", DescriptorType::ALL.iter().map(|&ty| (ty.name(), ty)))?;
            let (count, stages) = (table.count.unwrap_or(1), stages(&table.stages)?);
            layout.bindings.push(Binding { set, binding, ty, count, stages });
        }
        for RangeTable { offset, size, stages: names } in file.push_constants {
            layout.push_constants.push(PushConstantRange { offset, size, stages: stages(&names)? });
        }
        Ok(layout)
    }

    /// The text of the layout's file. `remark` may give a comment for each binding.
    pub fn to_toml(&self, remark: impl Fn(&Binding) -> Option<String>) -> String {
        let mut text = format!("version = {VERSION}\n");
        for known @ Binding { set, binding, ty, count, stages } in &self.bindings {
            text.push('\n');
            if let Some(remark) = remark(known) {
                _ = writeln!(text, "# {}", remark.replace(char::is_control, " "));
            }
            _ = writeln!(text, "[[binding]]\nset = {set}\nbinding = {binding}\ntype = \"{ty}\"");
            if *count != 1 {
                _ = writeln!(text, "count = {count}");
            }
            _ = writeln!(text, "stages = {}", toml::Value::from(stages.names()));
        }
        for PushConstantRange { offset, size, stages } in &self.push_constants {
            let stages = toml::Value::from(stages.names());
            _ = writeln!(text, "\n[[push-constants]]\noffset = {offset}\nsize = {size}\nstages = {stages}");
        }
        if self.device != Device::default() {
            text.push_str("\n[device]\n");
        }
        for (key, names) in [("features", &self.device.features), ("extensions", &self.device.extensions)] {
            if let Some(names) = names {
                _ = writeln!(text, "{key} = {}", toml::Value::from(names.clone()));
            }
        }
        for (limit, numbers) in &self.device.limits {
            _ = match numbers[..] {
                [number] => writeln!(text, "limits.{limit} = {number}"),
                _ => writeln!(text, "limits.{limit} = {numbers:?}"),
            };
        }
        text
    }
}

fn device(table: DeviceTable) -> Result<Device> {
    let mut limits = BTreeMap::new();
    for (name, value) in table.limits {
        let limit = named(&name, "limit", Limit::ALL.iter().map(|&limit| (limit.name(), limit)))?;
        let (numbers, shape) = match limit {
            Limit::ComputeWorkgroupSize | Limit::TaskWorkgroupSize | Limit::MeshWorkgroupSize => {
                (value.as_ref().clone().try_into::<[u32; 3]>().map(Vec::from), "three numbers")
            }
            _ => (value.as_ref().clone().try_into::<u32>().map(|number| vec![number]), "a number"),
        };
        let wrong_shape = |_| LayoutFileError::at(&value, format!("`{limit}` takes {shape} from 0 to {}", u32::MAX));
        limits.insert(limit, numbers.map_err(wrong_shape)?);
    }
    Ok(Device { features: table.features, extensions: table.extensions, limits, ..Device::default() })
}

fn stages(names: &[Spanned<String>]) -> Result<Stages> {
    names.iter().try_fold(Stages::default(), |all, name| Ok(all.union(named(name, "stage", Stages::named())?)))
}

/// The one of `known` that has this name.
fn named<T: Copy>(name: &Spanned<String>, what: &str, known: impl Iterator<Item = (&'static str, T)>) -> Result<T> {
    let (names, values): (Vec<&str>, Vec<T>) = known.unzip();
    let text = name.as_ref();
    names.iter().position(|known| known == text).map(|index| values[index]).ok_or_else(|| {
        let advice = match scoria_source::closest(text, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("expected one of {}", names.join(", ")),
        };
        LayoutFileError::at(name, format!("unknown {what} `{text}`: {advice}"))
    })
}
