from .analysis import analyze as analyze
from .dsp.analysis.report import Report as Report
from .dsp.audio import Sound as Sound
from .dsp.convolution.convolver import Convolver as Convolver
from .dsp.convolution.offline import in_room as in_room
from .dsp.convolution.rendering import render_file as render_file
from .dsp.descriptors.analyzer import Analyzer as Analyzer, Block as Block
from .dsp.descriptors.bank import DescriptorBank as DescriptorBank
from .dsp.descriptors.calibration import Calibration as Calibration
from .dsp.descriptors.declaration import Descriptor as Descriptor
from .dsp.descriptors.series import Series as Series
from .dsp.effects.biquads import Band as Band
from .dsp.effects.chain import Chain as Chain
from .dsp.effects.effect import Effect as Effect, Stream as Stream
from .dsp.effects.equaliser import Equaliser as Equaliser
from .dsp.effects.limiter import Limiter as Limiter
from .dsp.effects.volume import Volume as Volume
from .dsp.errors import TaptoneError as TaptoneError
from .dsp.files.sounds import SoundReader as SoundReader, read_sound as read_sound, write_sound as write_sound
from .dsp.kernels.compile import kernel as kernel
from .dsp.kernels.state import State as State
from .dsp.parameters import Parameter as Parameter
from .dsp.rooms.acoustics import measure_acoustics as measure_acoustics
from .dsp.rooms.design import RoomDesign as RoomDesign
from .dsp.rooms.simulation import simulate_room as simulate_room
from .dsp.verdict import Verdict as Verdict
from .presets.materials import load_material_model as load_material_model
from .presets.objects.library import builtin_sound as builtin_sound
from .presets.rooms.library import list_rooms as list_rooms, load_room as load_room
from .realtime.devices import DeviceChoice as DeviceChoice
from .realtime.engine import Engine as Engine
from .realtime.events import CategoryHeard as CategoryHeard, ImpactHeard as ImpactHeard
from .realtime.instrument import Instrument as Instrument
from .similarity import find_similar as find_similar
