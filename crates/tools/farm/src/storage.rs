//! The farm's content-addressed storage: small blobs in batches, and large ones through ByteStream.

use std::time::Duration;

use api::content_addressable_storage_client::ContentAddressableStorageClient;
use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{QueryWriteStatusRequest, ReadRequest, WriteRequest};
use prost::bytes::Bytes;
use sha2::{Digest, Sha256};
use tonic::Status;
use tonic::transport::Channel;

use crate::connection::{Connection, uuid};
use crate::retry::{Backoff, check, within};

/// More than what a message adds to each blob: its digest, its status and their tags.
const BLOB_OVERHEAD: usize = 128;
/// The size of the pieces in which a large blob goes up.
const PIECE_SIZE: usize = 256 << 10;
/// The largest piece in which one may come down. The server chooses.
const MAX_RECEIVED_SIZE: usize = 64 << 20;
pub(crate) const CALL_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(crate) struct Blob {
    pub(crate) digest: api::Digest,
    bytes: Bytes,
}

impl Blob {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { digest: digest_of(&bytes), bytes: bytes.into() }
    }
}

fn digest_of(bytes: &[u8]) -> api::Digest {
    api::Digest { hash: format!("{:x}", Sha256::digest(bytes)), size_bytes: bytes.len() as i64 }
}

impl Connection {
    fn storage(&self) -> ContentAddressableStorageClient<Channel> {
        ContentAddressableStorageClient::new(self.channel.clone())
    }

    fn streams(&self) -> ByteStreamClient<Channel> {
        ByteStreamClient::new(self.channel.clone()).max_decoding_message_size(MAX_RECEIVED_SIZE)
    }

    fn resource(&self, middle: &str, digest: &api::Digest) -> String {
        let slash = if self.instance.is_empty() { "" } else { "/" };
        format!("{}{slash}{middle}blobs/{}/{}", self.instance, digest.hash, digest.size_bytes)
    }

    fn fits_in_batch(&self, digest: &api::Digest) -> bool {
        digest.size_bytes <= self.batch_limit as i64 - BLOB_OVERHEAD as i64
    }

    /// Sends the blobs that the farm lacks.
    pub(crate) async fn upload(&self, blobs: &[Blob]) -> Result<(), Status> {
        let (mut batch, mut size) = (Vec::new(), 0);
        for blob in self.missing(blobs).await? {
            if blob.bytes.len() > self.blob_limit {
                let (size, limit) = (blob.bytes.len(), self.blob_limit);
                return Err(Status::invalid_argument(format!("an input has {size} bytes, and its limit is {limit}")));
            } else if self.fits_in_batch(&blob.digest) {
                size += blob.bytes.len() + BLOB_OVERHEAD;
                if size > self.batch_limit {
                    self.upload_batch(std::mem::take(&mut batch)).await?;
                    size = blob.bytes.len() + BLOB_OVERHEAD;
                }
                batch.push(blob);
            } else {
                let _turn = self.large_upload.lock().await;
                if !self.missing(std::slice::from_ref(blob)).await?.is_empty() {
                    self.upload_stream(blob).await?;
                }
            }
        }
        if batch.is_empty() { Ok(()) } else { self.upload_batch(batch).await }
    }

    async fn missing<'a>(&self, blobs: &'a [Blob]) -> Result<Vec<&'a Blob>, Status> {
        let mut missing = Vec::new();
        for blobs in blobs.chunks(self.batch_limit.div_ceil(BLOB_OVERHEAD)) {
            let ask = async || {
                let request = self.request(api::FindMissingBlobsRequest {
                    instance_name: self.instance.clone(),
                    blob_digests: blobs.iter().map(|blob| blob.digest.clone()).collect(),
                    ..Default::default()
                });
                within(CALL_TIMEOUT, self.storage().find_missing_blobs(request)).await
            };
            let digests = Backoff::new(self).repeat(ask).await?.into_inner().missing_blob_digests;
            missing.extend(blobs.iter().filter(|blob| digests.contains(&blob.digest)));
        }
        Ok(missing)
    }

    async fn upload_batch(&self, blobs: Vec<&Blob>) -> Result<(), Status> {
        let item = |blob: &&Blob| api::batch_update_blobs_request::Request {
            digest: Some(blob.digest.clone()),
            data: blob.bytes.to_vec(),
            ..Default::default()
        };
        let send = async || {
            let request = self.request(api::BatchUpdateBlobsRequest {
                instance_name: self.instance.clone(),
                requests: blobs.iter().map(item).collect(),
                ..Default::default()
            });
            let responses =
                within(CALL_TIMEOUT, self.storage().batch_update_blobs(request)).await?.into_inner().responses;
            responses.into_iter().try_for_each(|response| check(response.status))
        };
        Backoff::new(self).repeat(send).await
    }

    /// After a break it goes on from what the server has kept, or starts again if that cannot say.
    async fn upload_stream(&self, blob: &Blob) -> Result<(), Status> {
        let new_name = || self.resource(&format!("uploads/{}/", uuid()), &blob.digest);
        let (mut name, mut offset, mut backoff) = (new_name(), 0, Backoff::new(self));
        while let Err(fault) = self.write(blob, name.clone(), offset).await {
            backoff.after(fault).await?;
            let request = self.request(QueryWriteStatusRequest { resource_name: name.clone() });
            match within(CALL_TIMEOUT, self.streams().query_write_status(request))
                .await
                .map(tonic::Response::into_inner)
            {
                Ok(status) if status.complete => break,
                Ok(status) if (0..blob.digest.size_bytes).contains(&status.committed_size) => {
                    offset = status.committed_size as usize
                }
                _ => (name, offset) = (new_name(), 0),
            }
        }
        Ok(())
    }

    async fn write(&self, blob: &Blob, mut name: String, start: usize) -> Result<(), Status> {
        let (bytes, piece_size) = (blob.bytes.clone(), PIECE_SIZE.min(self.batch_limit));
        let pieces = (start..bytes.len()).step_by(piece_size).map(move |offset| {
            let end = bytes.len().min(offset + piece_size);
            WriteRequest {
                // Only the first piece needs it.
                resource_name: std::mem::take(&mut name),
                write_offset: offset as i64,
                finish_write: end == bytes.len(),
                data: bytes[offset..end].to_vec(),
            }
        });
        let response = self.streams().write(self.request(futures_util::stream::iter(pieces))).await?.into_inner();
        let is_whole = response.committed_size == blob.digest.size_bytes;
        if is_whole { Ok(()) } else { Err(Status::data_loss("the server kept only part of an input")) }
    }

    /// Fetches a blob, unless it came `inline`, and checks it against its digest.
    pub(crate) async fn download(&self, digest: &api::Digest, mut inline: Vec<u8>) -> Result<Vec<u8>, Status> {
        let _turn = self.downloads.acquire().await;
        let fetch = async || {
            // What a broken stream gave is kept for the next try.
            if inline.len() as i64 != digest.size_bytes {
                if self.fits_in_batch(digest) {
                    inline = self.read_batch(digest).await?
                } else {
                    self.read(digest, &mut inline).await?
                }
            }
            let bytes = std::mem::take(&mut inline);
            if digest_of(&bytes) == *digest {
                Ok(bytes)
            } else {
                Err(Status::data_loss("an output does not match its digest"))
            }
        };
        Backoff::new(self).repeat(fetch).await
    }

    async fn read_batch(&self, digest: &api::Digest) -> Result<Vec<u8>, Status> {
        let request = self.request(api::BatchReadBlobsRequest {
            instance_name: self.instance.clone(),
            digests: vec![digest.clone()],
            ..Default::default()
        });
        let mut responses =
            within(CALL_TIMEOUT, self.storage().batch_read_blobs(request)).await?.into_inner().responses;
        let response = responses.pop().unwrap_or_default();
        check(response.status).map(|()| response.data)
    }

    async fn read(&self, digest: &api::Digest, bytes: &mut Vec<u8>) -> Result<(), Status> {
        let request =
            ReadRequest { resource_name: self.resource("", digest), read_offset: bytes.len() as i64, read_limit: 0 };
        let mut pieces = within(CALL_TIMEOUT, self.streams().read(self.request(request))).await?.into_inner();
        while bytes.len() as i64 <= digest.size_bytes
            && let Some(piece) = within(CALL_TIMEOUT, pieces.message()).await?
        {
            bytes.extend(piece.data);
        }
        Ok(())
    }
}
