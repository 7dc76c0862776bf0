"""A stranger's file never reaches the network. The only address here is our own server's."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import rasterio.env
from rasterio.transform import from_origin

import hexlos

# In a process of its own, since GDAL may hold the interpreter's lock while it waits for a reply.
SERVER = """
import http.server, pathlib
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        with open("requests.log", "a") as log:
            log.write(self.path + "\\n")
        if not self.path.endswith("/dem.tif"):
            return self.send_error(404)
        data = pathlib.Path("dem.tif").read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data if self.command == "GET" else b"")
    do_HEAD = do_GET
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
"""


@pytest.fixture
def server(raster, tmp_path, monkeypatch):
    """The URL of a folder that holds dem.tif, and the log of requests for anything."""
    raster(np.full((20, 20), 61, "int16"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-S", "-c", SERVER], cwd=tmp_path, **pipes) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}", tmp_path / "requests.log"
        finally:
            process.kill()


def vrt(source, relative=1, band=""):
    return f"""<VRTDataset rasterXSize="20" rasterYSize="20">
      <SRS>EPSG:32632</SRS><GeoTransform>500000, 10, 0, 6650000, 0, -10</GeoTransform>
      <VRTRasterBand dataType="Int16" band="1" {band}><SimpleSource>
        <SourceFilename relativeToVRT="{relative}">{source}</SourceFilename>
      </SimpleSource></VRTRasterBand></VRTDataset>"""


def warp(source="dem.tif", crs="EPSG:32632", attribute=""):
    return f"""<VRTDataset rasterXSize="20" rasterYSize="20" subClass="VRTWarpedDataset">
      <SRS>EPSG:32632</SRS><GeoTransform>500000, 10, 0, 6650000, 0, -10</GeoTransform>
      <VRTRasterBand dataType="Int16" band="1" subClass="VRTWarpedRasterBand"/>
      <GDALWarpOptions {attribute}><SourceDataset relativeToVRT="1">{source}</SourceDataset>
        <Transformer><GenImgProjTransformer><ReprojectTransformer><ReprojectionTransformer>
          <SourceSRS>{crs}</SourceSRS><TargetSRS>EPSG:32632</TargetSRS>
        </ReprojectionTransformer></ReprojectTransformer></GenImgProjTransformer></Transformer>
      </GDALWarpOptions></VRTDataset>"""


def strangers(url):
    """Sets of files, of which the first is the one to load."""
    remote = vrt(f"/vsicurl/{url}/dem.tif", 0)
    wms = f"""<GDAL_WMS>
      <Service name="TMS"><ServerUrl>{url}/${{z}}/${{x}}/${{y}}</ServerUrl></Service>
      <DataWindow><TileLevel>0</TileLevel></DataWindow></GDAL_WMS>"""
    overviews = f"""<PAMDataset><Metadata domain="OVERVIEWS">
      <MDI key="OVERVIEW_FILE">{url}/dem.tif</MDI></Metadata></PAMDataset>"""
    return [
        {"a.vrt": remote},
        {"a.vrt": vrt(f"{url}/dem.tif", 0)},
        {"a.vrt": vrt(f'NETCDF:"{url}/a.nc":z', 0)},
        {"a.vrt": remote.replace("SourceFilename", "sourcefilename")},
        {
            "a.vrt": vrt("dem.tif").replace(
                "<SimpleSource", f'<SimpleSource SourceFilename="{url}/a"'
            )
        },
        {"a.vrt": vrt("dem.tif").replace("EPSG:32632", f"{url}/crs")},
        {"a.vrt": vrt("dem.tif", band='subClass="VRTDerivedRasterBand"')},
        {"a.vrt": warp(f"{url}/dem.tif")},
        {"a.vrt": warp("wms.xml"), "wms.xml": wms},
        {"a.vrt": warp(crs=f"{url}/crs")},
        {"a.vrt": warp(crs=f"+proj=merc +nadgrids={url}/g")},
        {"a.vrt": warp(attribute=f'DestinationDataset="{url}/dem.tif"')},
        {"named_as.tif": remote},
        {"a.vrt": vrt("inner.tif"), "inner.tif": remote},
        {"a.vrt": vrt("wms.xml"), "wms.xml": wms},
        {"wms.xml": wms},
        {"wcs.xml": f"<WCS_GDAL><ServiceURL>{url}/</ServiceURL></WCS_GDAL>"},
        {"s.toml": f'[map]\nsource = "{url}/dem.tif"'},
        {"s.toml": f'[map]\nsource = "/vsicurl/{url}/dem.tif"'},
        {"s.toml": f'[map]\nsource = "{url}/dem.tif"\nallow_remote = true'},
        {"s.toml": f'[map]\nsource = "dem.tif"\ncover = "{url}/dem.tif"\n[cover]\n1 = "woods"'},
        {"s.toml": f'[sheets.A]\nsource = "{url}/dem.tif"'},
        {"s.toml": f'[map]\nsource = "dem.tif"\ncrs = "+proj=merc +nadgrids={url}/g"'},
        {"s.toml": '[map]\nsource = "dem.tif"', "dem.tif.msk": remote},
        {"s.toml": '[map]\nsource = "dem.tif"', "DEM.tif.OVR": wms},
        {"a.vrt": vrt("dem.tif"), "dem.aux": "EHFA_HEADER_TAG" + remote},
        {"a.vrt": vrt("dem.tif"), "dem.tif.aux.xml": overviews},
    ]


def test_files_that_point_to_remote_data_are_refused_unread(server, write, refusal):
    url, log = server
    for files in strangers(url):
        paths = [write(content, name) for name, content in files.items()]
        assert "`allow_remote`" in refusal(paths[0]), files
        assert not log.exists(), files
        for path in paths:
            path.unlink()
    assert "`allow_remote`" in refusal(f"{url}/dem.tif")
    assert "give a code" in refusal(log.with_name("dem.tif"), crs=f"{url}/crs")
    assert not log.exists()


def test_the_user_can_allow_remote_data(server, write):
    url, log = server
    path = write(vrt(f"/vsicurl/{url}/dem.tif", 0), "a.vrt")
    assert hexlos.load(path, allow_remote=True).level[0] == 10
    assert "/dem.tif" in log.read_text()


def test_a_local_mosaic_needs_no_permission(raster, write, refusal):
    raster(np.full((20, 20), 61, "int16"))
    write(vrt("../dem.tif"), "inner/b.vrt")
    assert hexlos.load(write(vrt("inner/b.vrt"), "a.vrt")).level[0] == 10
    assert "circle" in refusal(write(vrt("a.vrt"), "a.vrt"))


# PROJ reads its settings once, so this runs in a new process.
LOAD_WITH_PROJ_ONLINE = """
import pathlib, hexlos, pytest
log = pathlib.Path("requests.log")
options = {"cover": "nad27.tif", "cover_classes": {1: "woods"}}
hexlos.load("nad27.tif", hex_size="50km")
for risky in (options, {"crs": "+proj=longlat +ellps=clrk66 +nadgrids=us_noaa_conus.tif"}):
    with pytest.raises(hexlos.MapError, match="allow.remote"):
        hexlos.load("wgs84.tif", **risky)
assert not log.exists(), log.read_text()
try:
    hexlos.load("wgs84.tif", allow_remote=True, **options)
except hexlos.MapError:  # our server has no grids
    pass
assert "us_noaa" in log.read_text()
"""


@pytest.mark.parametrize("by", ["PROJ_NETWORK", "proj.ini"])
def test_proj_fetches_datum_grids_only_if_remote_data_is_allowed(server, raster, tmp_path, by):
    raster(
        np.ones((9, 9)), "wgs84.tif", crs="EPSG:4326", transform=from_origin(-90, 35, 1e-3, 1e-3)
    )
    raster(np.ones((9, 9)), "nad27.tif", crs="EPSG:4267", transform=from_origin(-94, 39, 1, 1))
    settings = os.environ | {
        "PROJ_NETWORK": "ON",
        "PROJ_NETWORK_ENDPOINT": server[0],
        "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path),
    }
    if by == "proj.ini":
        data = tmp_path / "proj"
        data.mkdir()
        shutil.copy(f"{rasterio.env.PROJDataFinder().search()}/proj.db", data)
        (data / "proj.ini").write_text(f"[general]\nnetwork = on\ncdn_endpoint = {server[0]}\n")
        settings["PROJ_DATA"] = str(data)
        del settings["PROJ_NETWORK"]
    command = [sys.executable, "-c", LOAD_WITH_PROJ_ONLINE]
    subprocess.run(command, cwd=tmp_path, env=settings, check=True)


def test_a_warp_is_refused_while_proj_may_fetch_grids(server, write, refusal, monkeypatch):
    monkeypatch.setenv("PROJ_NETWORK_ENDPOINT", server[0])
    monkeypatch.setenv("PROJ_NETWORK", "ON")
    assert "PROJ_NETWORK=OFF" in refusal(write(warp(), "a.vrt"))
