//! From an action to its output: through the action cache, or by having it executed.

use api::action_cache_client::ActionCacheClient;
use api::execution_client::ExecutionClient;
use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::longrunning::{Operation, operation};
use prost::Message;
use tonic::{Code, Status};

use crate::action::Action;
use crate::connection::Connection;
use crate::retry::{Backoff, check, describe, within};
use crate::storage::CALL_TIMEOUT;

/// How often an action is started again, apart from the retries of each call.
const ACTION_RETRIES: u32 = 5;
/// How much of a failed program's last words an error shows.
const MAX_STDERR_SHOWN: usize = 2000;

impl Connection {
    /// The contents of the file `path` that the action writes, and whether it had been run before.
    pub(crate) async fn output_of(&self, action: &Action, path: &str) -> Result<(Vec<u8>, bool), String> {
        // The cache only saves time, so its faults are not the build's. A result whose output has gone is replaced.
        let cached = self.cached_result(action).await;
        let mut skips_cache = cached.is_some();
        if let Some(result) = cached
            && let Ok(output) = self.fetch(result, path).await
        {
            return Ok((output, true));
        }
        let attempt = async || {
            self.upload(&action.blobs).await?;
            let response = self.execute(action, skips_cache).await.map_err(as_passing)?;
            check(response.status).map_err(as_passing)?;
            skips_cache = true;
            let output = self.fetch(response.result.unwrap_or_default(), path).await.map_err(as_passing)?;
            Ok((output, response.cached_result))
        };
        Backoff::with_retries(self, ACTION_RETRIES).repeat(attempt).await.map_err(|fault| describe(&fault))
    }

    async fn cached_result(&self, action: &Action) -> Option<api::ActionResult> {
        let request = self.request(api::GetActionResultRequest {
            instance_name: self.instance.clone(),
            action_digest: Some(action.digest.clone()),
            ..Default::default()
        });
        let result =
            within(CALL_TIMEOUT, ActionCacheClient::new(self.channel.clone()).get_action_result(request)).await;
        result.ok().map(tonic::Response::into_inner)
    }

    /// Starts an operation, and follows it to its end however often its stream breaks.
    async fn execute(&self, action: &Action, skip_cache_lookup: bool) -> Result<api::ExecuteResponse, Status> {
        let (mut client, mut backoff) = (ExecutionClient::new(self.channel.clone()), Backoff::new(self));
        let mut name = String::new();
        loop {
            let opened = if name.is_empty() {
                let request = api::ExecuteRequest {
                    instance_name: self.instance.clone(),
                    action_digest: Some(action.digest.clone()),
                    skip_cache_lookup,
                    ..Default::default()
                };
                client.execute(self.request(request)).await
            } else {
                client.wait_execution(self.request(api::WaitExecutionRequest { name: name.clone() })).await
            };
            let follow = async {
                let mut updates = opened?.into_inner();
                while let Some(update) = updates.message().await? {
                    if update.done {
                        return Ok(update);
                    }
                    name = update.name;
                    backoff.reset();
                }
                Err(Status::unavailable("the server ended the stream before the action"))
            };
            match follow.await {
                Ok(operation) => return response_of(operation),
                Err(fault) => backoff.after(fault).await?,
            }
        }
    }

    async fn fetch(&self, result: api::ActionResult, path: &str) -> Result<Vec<u8>, Status> {
        let file = result.output_files.into_iter().find(|file| file.path == path);
        if let Some(api::OutputFile { digest: Some(digest), contents, .. }) = file.filter(|_| result.exit_code == 0) {
            return self.download(&digest, contents).await;
        }
        let stderr = match &result.stderr_digest {
            Some(digest) => self.download(digest, result.stderr_raw).await.unwrap_or_default(),
            None => result.stderr_raw,
        };
        let stderr = String::from_utf8_lossy(&stderr[stderr.len().saturating_sub(MAX_STDERR_SHOWN)..]);
        let message = format!("a worker gave no output, and the exit code {}: {}", result.exit_code, stderr.trim());
        // A worker that was killed, as for lack of memory, may do better the next time.
        Err(if matches!(result.exit_code, -9 | -15 | 137 | 143) {
            Status::aborted(message)
        } else {
            Status::invalid_argument(message)
        })
    }
}

/// A farm may forget an input, an operation or an output at any time. Starting again sends or makes it anew.
fn as_passing(fault: Status) -> Status {
    match fault.code() {
        Code::NotFound | Code::FailedPrecondition => {
            Status::with_details(Code::Aborted, fault.message(), fault.details().to_vec().into())
        }
        _ => fault,
    }
}

fn response_of(operation: Operation) -> Result<api::ExecuteResponse, Status> {
    let response = match operation.result {
        Some(operation::Result::Response(response)) => api::ExecuteResponse::decode(&response.value[..]).ok(),
        // The protocol forbids this, but servers do it.
        Some(operation::Result::Error(status)) => check(Some(status)).map(|()| None)?,
        None => None,
    };
    response.ok_or_else(|| Status::internal("an operation ended without a response"))
}
