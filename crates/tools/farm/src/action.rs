//! An action in the canonical form that the protocol asks for, so that equal work has equal digests.

use std::collections::BTreeMap;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use prost::Message;

use crate::Program;
use crate::storage::Blob;

pub(crate) struct Action {
    pub(crate) digest: api::Digest,
    /// All that the farm needs to run it, itself included.
    pub(crate) blobs: Vec<Blob>,
}

impl Action {
    pub(crate) fn new(
        program: &Program<'_>,
        executable: &Blob,
        inputs: BTreeMap<String, Vec<u8>>,
        platform: &[(String, String)],
        has_output_paths: bool,
    ) -> Self {
        let mut files: BTreeMap<_, _> = inputs.into_iter().map(|(name, bytes)| (name, Blob::new(bytes))).collect();
        files.insert(program.name.into(), executable.clone());
        let node = |(name, blob): (&String, &Blob)| api::FileNode {
            name: name.clone(),
            digest: Some(blob.digest.clone()),
            is_executable: name == program.name,
            node_properties: None,
        };
        let root =
            Blob::new(api::Directory { files: files.iter().map(node).collect(), ..Default::default() }.encode_to_vec());

        let mut properties = platform.to_vec();
        properties.sort();
        let properties: Vec<_> =
            properties.into_iter().map(|(name, value)| api::platform::Property { name, value }).collect();
        let platform = (!properties.is_empty()).then_some(api::Platform { properties });

        let arguments = program.arguments.iter().map(|&argument| argument.to_owned());
        let outputs = |is_wanted: bool| is_wanted.then(|| program.output.to_owned()).into_iter().collect();
        #[allow(deprecated)]
        // Servers before 2.1 know only `output_files`, and those before 2.2 look here for the platform.
        let command = api::Command {
            arguments: [format!("./{}", program.name)].into_iter().chain(arguments).collect(),
            output_paths: outputs(has_output_paths),
            output_files: outputs(!has_output_paths),
            platform: platform.clone(),
            ..Default::default()
        };
        let command = Blob::new(command.encode_to_vec());
        let action = api::Action {
            command_digest: Some(command.digest.clone()),
            input_root_digest: Some(root.digest.clone()),
            platform,
            ..Default::default()
        };
        let action = Blob::new(action.encode_to_vec());
        Self { digest: action.digest.clone(), blobs: files.into_values().chain([root, command, action]).collect() }
    }
}
