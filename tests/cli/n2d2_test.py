"""N2D2's model INI and DNeuro's export parameters."""

import unittest
from pathlib import Path

import numpy as np
from harness import ToolCase, convolution, identity, save_model
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper
from PIL import Image

TENSOR = "A_rather_long_network_name/Predictions.head/Convolution:0"
MODEL_INI = f"""$SIDE=6
DefaultModel=Frame
[database]
Type=DIR_Database
Learn=0.8  ; for training
[sp]
SizeX=${{SIDE}}
SizeY=[sp]SizeX
NbChannels=3  # colour
[sp.Transformation-1]
Type=RescaleTransformation
Width=8
Height=8
[sp.Transformation-2]
Type=PadCropTransformation
Width=[sp]SizeX
Height=[sp]SizeY
[sp.Transformation-3]
Type=RangeAffineTransformation
FirstOperator=Minus
FirstValue=10 20 30
SecondOperator=Divides
SecondValue=64
[sp.Transformation-4]
Type=ColorSpaceTransformation
ColorSpace=RGB
[net]
Input=sp
Type=ONNX
File=conv.onnx
[{TENSOR}.Target-Top2]
TopN=2
"""


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


class ModelIni(ToolCase):
    def setUp(self):
        super().setUp()
        convolution((3, 6, 6), 2, TENSOR)
        Image.fromarray(self.pixels(11, 14, 3)).save("a.png")

    def test_equals_flags(self):
        flags = ["--resize", 8, "--crop", 6, "--mean", "30,20,10", "--scale", "1/64"]
        expected = self.outputs("conv.onnx", "a.png", *flags)
        untidy = "\ufeff" + MODEL_INI.replace("=", " = ").replace("\n", " \r\n\r\n")
        for text in [MODEL_INI, untidy]:
            assert_array_equal(self.outputs(write("m.ini", text), "a.png"), expected)
        self.assertEqual(self.report("inspect", "m.ini")["macs"], 6 * 6 * 2 * 27)
        self.call("m.ini", "--target", "dneuro", "--calib", "a.png")
        assert_allclose(self.outputs("m_dneuro", "a.png"), expected, atol=0.05 * expected.max())

    def test_mistakes(self):
        for old, new, words in [
            ("Width=8", "Widht=8", ["line 12", "'Width'"]),
            ("Learn", "Lern", ["line 5", "'Learn'"]),
            ("=Minus", "=Minos", ["line 20", "'Minus'"]),
            ("[database]", "[databse]", ["line 3", "[database]"]),
            ("$SIDE=6", "$SIDE=7", ["SizeX=7", "IgnoreInputSize"]),
            ("$SIDE=6", "", ["line 7", "$SIDE"]),
            ("SizeY=[sp]SizeX", "SizeY=[sp]SizeY", ["line 8", "itself"]),
            ("SecondValue=64", "SecondValue=0", ["line 23"]),
        ]:
            with self.subTest(new):
                self.refused(
                    ["run", write("m.ini", MODEL_INI.replace(old, new)), "--input", "a.png"], *words
                )

    def test_ignore_input_size(self):
        text = MODEL_INI.replace("$SIDE=6", "$SIDE=7").replace("Input=sp", "IgnoreInputSize=1")
        self.assertEqual(self.outputs(write("m.ini", text), "a.png").shape, (1, 2, 7, 7))

    def test_transposes_cancel(self):
        model = convolution((2, 4, 5), 3)
        np.save("x.npy", self.random.normal(size=(2, 2, 4, 5)))
        text = "[sp]\nSize=5 4 2\n[swap]\nInput=sp\nType=Transpose\nPerm=1 0 2 3\n"
        text += f"[net]\nInput=swap\nType=ONNX\nFile={model}\nTranspose=1\n"
        expected = self.outputs(model, "x.npy").transpose(0, 1, 3, 2)
        assert_allclose(self.outputs(write("m.ini", text), "x.npy"), expected, atol=1e-5)

    def test_ignore_background_and_top_n(self):
        save_model("m.onnx", [4], [helper.make_node("Neg", ["x"], ["y"])])
        np.save("x.npy", [[0, 9, 1, 2], [0, 9, 8, 2]])
        text = "[database]\nBackgroundClass=1\n[net]\nType=ONNX\nFile=m.onnx\nIgnore=y\n"
        text += "[y.Target]\nTopN=2"
        labels = write("labels.txt", "0\n1\n")
        result = self.report("run", write("m.ini", text), "--input", "x.npy", "--labels", labels)
        self.assertEqual((result["top1"], result["top2"]), (50, 100))


class ExportParameters(ToolCase):
    def test_budgets_and_pins(self):
        model = convolution((4, 6, 6), 6)
        np.save("x.npy", self.random.normal(size=(4, 4, 6, 6)))
        text = "NbDSPs=40\nNetwork=EyeNet\nEstimationFrequency=50\n[y]\nNbChannelsInstantiation=2\n"
        text += (
            "NbOutputsInstantiation=3\nKernelHeightInstantiation=1\nKernelWidthInstantiation=3\n"
        )
        common = [model, "--calib", "x.npy", "--bits", 8]
        plan = self.report(*common, "--config", write("c.ini", text))
        self.assertEqual((plan["name"], plan["dsp_budget"], plan["clock_mhz"]), ("EyeNet", 40, 50))
        flags = ["--dsps", 40, "--name", "EyeNet", "--clock", 50]
        self.assertEqual(plan, self.report(*common, *flags, "--pin", "y=2:3:1:3"))
        self.assertNotEqual(plan["layers"], self.report(*common, *flags)["layers"])
        self.refused([*common, "--config", write("c.ini", "\nNbDSP=4")], "line 2", "'NbDSPs'")
        self.refused(
            [*common, "--config", write("c.ini", "\nNetwork=Entity")], "line 2", "reserved"
        )
        self.refused([*common, "--config", write("c.ini", "AccumulationNbBits=12")], "overflow")
        self.refused([*common, "--config", write("c.ini", "NbMemoryBytes=100")], "memory")

    def test_class_map_to_rgb(self):
        model = identity(4, 5, 6)
        classes = self.random.integers(0, 4, (3, 5, 6))
        np.save("x.npy", np.eye(4)[classes].transpose(0, 3, 1, 2))
        text = "OutputMapToRGB=1\nOutputMapToRGBBackgroundClass=2\n"
        text += "OutputMapToRGBColorMasks=0xff0001 #02fe03 0x111111 255\n"
        self.call(model, "--calib", "x.npy", "--config", write("c.ini", text), "-o", "rgb")
        expected = np.array([[255, 0, 1], [2, 254, 3], [0, 0, 0], [0, 0, 255]])[classes]
        assert_array_equal(self.outputs("rgb", "x.npy"), expected)
        assert_array_equal(self.outputs("rgb", "x.npy", "--frames", 3, command="sim"), expected)
        self.call("run", "rgb", "--input", "x.npy", "--output", "map.png")
        with Image.open("map.png") as picture:
            assert_array_equal(np.array(picture), np.concatenate(expected))
        self.call(model, "--calib", "x.npy", "--output-stage", "top1", "--bits", 4, "-o", "top1")
        assert_array_equal(self.outputs("top1", "x.npy"), classes)

    def test_classes_of_rearranged_outputs(self):
        weights = self.random.normal(size=(12, 3, 2, 2)).astype(np.float32)
        np.save("x.npy", self.random.normal(size=(2, 12, 4, 5)))
        pooled = helper.make_node("MaxPool", ["x"], ["p"], kernel_shape=[1, 2])
        for class_axis, node in [
            (1, helper.make_node("ConvTranspose", ["p", "w"], ["y"], strides=[2, 2])),
            (1, helper.make_node("DepthToSpace", ["p"], ["y"], blocksize=2, mode="CRD")),
            (1, helper.make_node("Transpose", ["p"], ["y"], perm=[0, 1, 3, 2])),
            (3, helper.make_node("Transpose", ["p"], ["y"], perm=[0, 3, 2, 1])),
        ]:
            with self.subTest(node.op_type, axis=class_axis):
                model = save_model("m.onnx", (12, 4, 5), [pooled, node], w=weights)
                classes = self.outputs(model, "x.npy").argmax(class_axis)
                assert_array_equal(self.outputs(model, "x.npy", "--output-stage", "top1"), classes)
                np.save("labels.npy", classes)
                scored = self.report("run", model, "--input", "x.npy", "--labels", "labels.npy")
                self.assertEqual(scored["top1"], 100)
                self.call(model, "--calib", "x.npy", "--output-stage", "top1", "--bits", 16)
                assert_array_equal(self.outputs("m_dneuro", "x.npy"), classes)

    def test_binary_thresholds(self):
        np.save("x.npy", np.reshape([0, 0.2, 0.4, 0.6, 0.8, 1], (1, 1, 2, 3)))
        text = "OutputMapToRGB=1\nOutputMapToRGBColorMasks=0x0a0000 0x140000\n"
        text += "OutputMapToRGBBinaryThresholdLower=0.3\nOutputMapToRGBBinaryThresholdUpper=0.7\n"
        self.call(
            identity(1, 2, 3), "--calib", "x.npy", "--config", write("c.ini", text), "-o", "d"
        )
        assert_array_equal(self.outputs("d", "x.npy")[..., 0].ravel(), [10, 10, 0, 0, 20, 20])


unittest.main()
