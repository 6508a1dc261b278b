# Programs that inspect and convert images, sound, video and documents. A flag that is not listed is asked about.
version: 1
programs:
  identify mediainfo soxi: read_only
  ffprobe: {class: read_only, style: single exact, flags: {-show_entries -select_streams -of -print_format -v: value, -o: write, "*": switch}, operands: read+fetch...}
  ffmpeg:
    class: effects
    style: single exact
    flags:
      -i: read fetch
      -f -c -codec -c:v -c:a -c:s -vcodec -acodec -b:v -b:a -q:v -q:a -crf -preset -tune -pix_fmt -profile:v -movflags: value
      -ss -sseof -t -to -r -framerate -s -ar -ac -g -map -metadata -frames:v -vframes -loop -threads -safe -v -loglevel: value
      -vf -af -filter:v -filter:a -filter_complex -pattern_type -start_number -fps_mode -vsync: value
      -y -n -an -vn -sn -shortest -hide_banner -nostdin -nostats -stats -version -codecs -encoders -decoders -formats -filters: switch
    operands: write+fetch...
  convert magick:
    class: effects
    style: single exact
    flags:
      -resize -scale -thumbnail -crop -extent -rotate -quality -density -depth -colorspace -background -gravity -size: value
      -fill -fuzz -transparent -threshold -blur -sharpen -alpha -delay -loop -geometry -colors -border -bordercolor: value
      -strip -trim -flatten -flip -flop -negate -append -composite -coalesce -auto-orient -normalize -version: switch
    operands: read+fetch... write+fetch
  sox: {class: effects, flags: {-r -c -b -t -e: value, -q: switch}, operands: read write}
  optipng pngquant jpegoptim oxipng svgo: {class: effects, flags: {-q --force --strip --multipass: switch, --quality: value, --output: write}, operands: read+write...}
  exiftool: {class: read_only, style: single exact, flags: {-a -s -G -j|-json -n: switch}, operands: read...}
  tesseract: {class: effects, flags: {-l --psm --oem --dpi: value, --list-langs: switch}, operands: read+fetch write value...}
  pdftoppm pdfimages pdftocairo: {class: effects, style: single exact, flags: {-f -l -r -scale-to: value, -png -jpeg -svg -all -list -singlefile: switch}, operands: read write}
  qpdf: {class: effects, flags: {--check --show-npages --linearize --qdf: switch}, operands: read write}
