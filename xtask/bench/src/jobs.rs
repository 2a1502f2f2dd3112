//! The shaders to time, each with its flags.

use std::path::Path;

use anyhow::{Context, Result, bail};
use scoria::{Language, Stage};

pub struct Job {
    pub file: String,
    pub language: Language,
    pub stage: Stage,
    pub vulkan_minor: u32,
    pub defines: Vec<(String, String)>,
    pub include_folders: Vec<String>,
}

impl Job {
    pub fn target_env(&self) -> String {
        format!("vulkan1.{}", self.vulkan_minor)
    }

    /// glslc's arguments, without the optimization level and the output.
    pub fn glslc_arguments(&self) -> Vec<String> {
        let mut arguments =
            vec![format!("-fshader-stage={}", self.stage.extension()), format!("--target-env={}", self.target_env())];
        arguments.extend(self.defines.iter().map(|(name, value)| format!("-D{name}={value}")));
        arguments.extend(self.include_folders.iter().map(|folder| format!("-I{folder}")));
        arguments.extend((self.language == Language::Hlsl).then(|| "-xhlsl".to_owned()));
        arguments.push(self.file.clone());
        arguments
    }
}

pub fn read(input: &Path) -> Result<Vec<Job>> {
    if !input.is_dir() {
        let text = std::fs::read_to_string(input)?;
        let commands = text.lines().filter(|line| line.starts_with("glslc "));
        return commands.map(|line| from_command(line).with_context(|| format!("in the job `{line}`"))).collect();
    }
    let mut jobs = Vec::new();
    for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
        let file = entry?.path().display().to_string();
        if let Some(stage) = Stage::from_file_name(&file) {
            // Vulkan 1.2 is the oldest that has every stage.
            let include_folders = vec![input.display().to_string()];
            jobs.push(Job {
                language: Language::from_file_name(&file),
                file,
                stage,
                vulkan_minor: 2,
                defines: Vec::new(),
                include_folders,
            });
        }
    }
    Ok(jobs)
}

fn from_command(line: &str) -> Result<Job> {
    let (mut file, mut stage, mut vulkan_minor, mut defines, mut include_folders) =
        (None, None, 0, Vec::new(), Vec::new());
    let mut language = None;
    for word in shlex::split(line).context("a quote is not closed")?.into_iter().skip(1) {
        if word == "-xhlsl" {
            language = Some(Language::Hlsl);
        } else if let Some(definition) = word.strip_prefix("-D") {
            let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
            defines.push((name.to_owned(), value.to_owned()));
        } else if let Some(folder) = word.strip_prefix("-I") {
            include_folders.push(folder.to_owned());
        } else if let Some(name) = word.strip_prefix("-fshader-stage=") {
            stage = Some(name.parse()?);
        } else if let Some(minor) = word.strip_prefix("--target-env=vulkan1.") {
            vulkan_minor = minor.parse()?;
        } else if !word.starts_with('-') {
            file = Some(word);
        } else if word != "-O" {
            bail!("the benchmark cannot give `{word}` to every peer");
        }
    }
    let file = file.context("there is no file")?;
    let stage = stage.or_else(|| Stage::from_file_name(&file)).context("there is no stage")?;
    let language = language.unwrap_or_else(|| Language::from_file_name(&file));
    Ok(Job { file, language, stage, vulkan_minor, defines, include_folders })
}
