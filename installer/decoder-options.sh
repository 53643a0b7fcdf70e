# shellcheck shell=bash disable=SC2034
# How FFmpeg and libheif are built for the installers of both systems: decoders only, and nothing under the GPL.

ffmpeg_options=(--enable-shared --disable-static --disable-autodetect --disable-everything --disable-programs
  --disable-doc --disable-network --disable-debug --disable-avdevice --disable-avfilter --disable-swresample
  --enable-zlib --enable-libdav1d "--enable-demuxer=avi,mov,matroska"
  "--enable-decoder=h264,hevc,mpeg4,mpeg2video,mjpeg,prores,ffv1,rawvideo,v210,utvideo,huffyuv,ffvhuff,png,vp8,vp9,libdav1d"
  "--enable-parser=h264,hevc,mpeg4video,mpegvideo,mjpeg,png,vp8,vp9,av1")

heif_options=(-DWITH_LIBDE265=ON -DWITH_DAV1D=ON -DBUILD_TESTING=OFF
  -D{WITH_{X265,AOM,AOM_DECODER,AOM_ENCODER,RAV1E,SvtEnc,LIBSHARPYUV,EXAMPLES,GDK_PIXBUF,DAV1D_PLUGIN},ENABLE_PLUGIN_LOADING}"=OFF")
