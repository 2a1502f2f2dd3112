//! The macro's arguments.

use std::str::FromStr;

use scoria::{DebugInfo, Language, Optimization, Options};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitBool, LitStr, Path, Result, Token, Visibility};

const OPTIONS: &str = "optimize, target_env, include, defines, stage, language, entry, debug or derive";
const GOALS: [(&str, Optimization); 3] =
    [("none", Optimization::None), ("speed", Optimization::Speed), ("size", Optimization::Size)];
const LANGUAGES: [(&str, Language); 2] = [("glsl", Language::Glsl), ("hlsl", Language::Hlsl)];

pub(crate) struct Request {
    /// None where the macro is an expression.
    pub(crate) module: Option<ModuleHeading>,
    pub(crate) path: LitStr,
    pub(crate) options: Options,
    pub(crate) folders: Vec<String>,
    pub(crate) derives: Vec<Path>,
}

/// What comes before the path in `pub mod blur = "blur.comp"`.
pub(crate) struct ModuleHeading {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
}

impl Parse for ModuleHeading {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![mod]>>()?.is_none() {
            return Err(input.error("expected a shader's path as a string literal, or `mod NAME = \"PATH\"`"));
        }
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        Ok(Self { attributes, visibility, name })
    }
}

impl Parse for Request {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let module = if input.peek(LitStr) { None } else { Some(input.parse()?) };
        let (options, folders, derives) = Default::default();
        let mut request = Self { module, path: input.parse()?, options, folders, derives };
        let mut given = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if input.is_empty() {
                break;
            }
            let key = input.call(Ident::parse_any)?;
            if given.contains(&key) {
                return Err(Error::new(key.span(), format!("`{key}` is given twice")));
            }
            input.parse::<Token![=]>()?;
            request.set(&key, input)?;
            given.push(key);
        }
        let options = &mut request.options;
        if options.optimization != Optimization::None && options.debug_info == DebugInfo::Names {
            options.debug_info = DebugInfo::None;
        }
        Ok(request)
    }
}

impl Request {
    fn set(&mut self, key: &Ident, input: ParseStream<'_>) -> Result<()> {
        let options = &mut self.options;
        match key.to_string().as_str() {
            "optimize" => options.optimization = one_of(input, &GOALS)?,
            "target_env" => options.target = named(input)?,
            "include" => self.folders = list(input)?.iter().map(LitStr::value).collect(),
            "defines" => {
                for define in list(input)?.iter().map(LitStr::value) {
                    let (name, value) = define.split_once('=').unwrap_or((&define, ""));
                    options.define(name, value);
                }
            }
            "stage" => options.stage = Some(named(input)?),
            "language" => options.language = Some(one_of(input, &LANGUAGES)?),
            "entry" => options.entry_point = input.parse::<LitStr>()?.value(),
            "debug" => {
                options.debug_info = if input.parse::<LitBool>()?.value { DebugInfo::Lines } else { DebugInfo::Names }
            }
            "derive" if self.module.is_some() => self.derives = list(input)?,
            "derive" => return Err(Error::new(key.span(), "only the form `mod NAME = \"PATH\"` has structs")),
            _ => return Err(Error::new(key.span(), format!("unknown option `{key}`: expected {OPTIONS}"))),
        }
        Ok(())
    }
}

fn list<T: Parse>(input: ParseStream<'_>) -> Result<Vec<T>> {
    let items;
    syn::bracketed!(items in input);
    Ok(items.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

fn named<T: FromStr<Err = scoria::Error>>(input: ParseStream<'_>) -> Result<T> {
    let name: LitStr = input.parse()?;
    name.value().parse().map_err(|error: scoria::Error| Error::new(name.span(), &error.diagnostics()[0].message))
}

fn one_of<T: Copy>(input: ParseStream<'_>, choices: &[(&str, T)]) -> Result<T> {
    let given: LitStr = input.parse()?;
    let found = choices.iter().find(|(name, _)| *name == given.value());
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
        Error::new(given.span(), format!("expected {}", names.join(" or ")))
    })
}
