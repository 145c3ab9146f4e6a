"""Whether browsers can play a file, judged by what is in it."""

from django.core.files import File

from annotator.text.messages import InputError

# By FFmpeg's names. Nothing else is opened, because a playlist would make it read other files and addresses.
CONTAINERS = {"mov", "matroska", "mp3", "wav", "flac", "ogg"}
OTHER_CONTAINERS = {"mpegts", "mpeg", "mxf", "avi", "asf", "flv"}  # opened only to be named in the refusal
VIDEO = {"h264", "vp8", "vp9", "av1"}
AUDIO = {"aac", "mp3", "opus", "vorbis", "flac"} | {
    f"pcm_{kind}" for kind in ("u8", "s16le", "s16be", "s24le", "s24be", "s32le", "f32le", "alaw", "mulaw")
}


def check_playable(file: File) -> None:
    """Raise an `InputError` that names the cause, unless its first picture or sound can be decoded by browsers."""
    import av  # it is large, and only an upload needs it

    name = file.name or ""
    options = {"format_whitelist": ",".join(CONTAINERS | OTHER_CONTAINERS), "protocol_whitelist": "none"}
    file.seek(0)
    try:
        with av.open(file, "r", container_options=options, metadata_errors="ignore") as media:
            # A record's cover is stored as a video of one picture.
            cover = av.stream.Disposition.attached_pic
            pictures = [stream for stream in media.streams.video if not stream.disposition & cover]
            streams = [*pictures[:1], *media.streams.audio[:1]]
            codecs = [one.codec_context.codec.canonical_name if one.codec_context else "?" for one in streams]
            unplayable = [codec for codec in codecs if codec not in VIDEO | AUDIO]
            if (container := media.format.name.partition(",")[0]) not in CONTAINERS:
                unplayable.insert(0, container)
            has_content = not unplayable and streams and next(media.decode(streams[0]), None) is not None
    except (av.FFmpegError, OSError, ValueError):  # the last two from a seek to where a damaged header points
        unplayable, has_content = [], False
    file.seek(0)
    if unplayable:
        raise InputError(
            "Browsers cannot play %(formats)s. Convert it to an MP4 with H.264 and AAC.",
            file=name,
            formats=", ".join(unplayable).upper(),
        )
    if not has_content:
        raise InputError("This is no video or audio file, or it is damaged or cut short.", file=name)
